"""The record of what one run changes, which is written on the controller before the run writes to PBS."""

from dataclasses import dataclass, field
from pathlib import Path

from ..errors import PbsError
from ..plan.model import Change
from ..storage import keep_out_of_git, read_record, write_record

FILE = "changes.json"
DIRECTORY = "run"


@dataclass
class Trail:
    """What a value was before the run, and each value that the run gave it."""

    before: str | None
    afters: list[str | None] = field(default_factory=list)

    @property
    def texts(self) -> list[str | None]:
        return [self.before, *self.afters]


# The trails of an object's keys, by its kind and name.
History = dict[str, dict[str, dict[str, Trail]]]


def save(directory: Path, host: str, changes: list[Change]) -> None:
    """It can hold a hook's configuration, so it is private."""
    rows = [[each.kind, " ".join(each.names), each.key, each.before, each.after] for each in changes]
    directory.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    keep_out_of_git(directory)
    write_record(directory / FILE, {"complex": host, "changes": rows})


def begin(directory: Path, host: str) -> bool:
    """For a MoM, which writes before the server does. Returns whether it is the first."""
    directory.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    try:
        directory.mkdir(mode=0o700)
    except FileExistsError:
        return False
    save(directory, host, [])
    return True


def load(directory: Path, host: str) -> History:
    path = directory / FILE
    if not path.is_file():
        hint = " It is a snapshot, which the playbook restore puts back." if (directory / "server").is_dir() else ""
        raise PbsError(f"{directory} is not the record of a run: it has no {FILE}.{hint}")
    record = read_record(path.read_bytes(), path)
    history: History = {
        kind: {} for kind in ("resource", "queue", "server", "sched", "sched_config", "file", "node", "vnode", "hook")
    }
    try:
        if record["complex"] != host:
            raise PbsError(f"{directory} is the record of a run on {record['complex']}, not on {host}. Use --limit.")
        for kind, names, key, before, after in record["changes"]:
            for name in names.split(" "):
                history[kind].setdefault(name, {}).setdefault(key, Trail(before)).afters.append(after)
    except (KeyError, ValueError, TypeError, AttributeError) as error:
        raise PbsError(f"{path} is damaged: {error!r}") from None
    return history


def runs(records_dir: Path) -> list[Path]:
    """Oldest first."""
    return sorted(path.parent for path in records_dir.glob(f"{DIRECTORY}-*/{FILE}"))
