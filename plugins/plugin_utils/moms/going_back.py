"""The record of what a run changes on one MoM, and the files that `undo` and `restore` want there."""

from pathlib import Path

from ..errors import PbsError
from ..storage import MOMS_FOLDER, read_record, write_record
from .config_file import MomConfig, meaning
from .keys import keys_it_lacks
from .mom import CONFIG, Files, Mom, as_bytes, as_text, is_the_sites
from .update import Update


def record_path(run: Path, host: str) -> Path:
    return run / MOMS_FOLDER / f"{host}.json"


def save(path: Path, update: Update) -> None:
    rows = {name: [as_text(update.mom.files.get(name)), as_text(new)] for name, new in update.changes.items()}
    write_record(path, {"files": rows})


def undone(path: Path, mom: Mom) -> tuple[Files, list[str]]:
    """With notes on what someone has changed since, which is left."""
    try:
        rows = read_record(path.read_bytes(), path)["files"]
        trails = {name: (as_bytes(before), as_bytes(after)) for name, (before, after) in rows.items()}
    except (KeyError, ValueError, TypeError, AttributeError) as error:
        raise PbsError(f"{path} is damaged: {error!r}") from None
    files: Files = {}
    left: list[str] = []
    for name, (before, after) in trails.items():
        if mom.files.get(name) in (before, after):
            files[name] = before
        elif name == CONFIG:
            files[name] = _keys_back(mom.config, MomConfig(before or b""), MomConfig(after or b""), left).data
        else:
            left.append(name)
    return files, [f"{name} has been changed since, so it is left as it is" for name in left]


def _keys_back(now: MomConfig, before: MomConfig, after: MomConfig, left: list[str]) -> MomConfig:
    for key in before.settings | after.settings:
        was, ours, held = (meaning(config.settings.get(key, [])) for config in (before, after, now))
        if was != ours == held:
            now = now.with_values(key, before.settings.get(key, []))
        elif was not in (ours, held):
            left.append(key)
    return now


def restored(saved: Mom, mom: Mom) -> tuple[Files, list[str]]:
    """With notes on the keys that a later MoM would exit over, which are left out."""
    files: Files = {path: saved.files.get(path) for path in mom.files | saved.files if is_the_sites(path)}
    # Writing one would give it the mode with which PBS runs it.
    files = {path: data for path, data in files.items() if path not in saved.refused}
    config, lacking = saved.config, keys_it_lacks(saved.config, mom.version)
    for key in lacking:
        config = config.with_values(key, [])
        files[CONFIG] = config.data
    notes = [f"The snapshot's {key} is left out, since this MoM does not have it" for key in lacking]
    return files, notes + [f"The snapshot's {path} is left out, since PBS refused to run it" for path in saved.refused]
