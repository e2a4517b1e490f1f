"""The short report beside an upgrade's snapshot."""

from pathlib import Path

from ..context import Context
from ..ranges import fold_names
from ..storage import write_private
from .carry import Carry
from .records import Record


def path(record: Record) -> Path:
    return record.directory / "report.txt"


def append(record: Record, lines: list[str]) -> list[str]:
    earlier = path(record).read_bytes() if path(record).exists() else b""
    write_private(path(record), earlier + "".join(f"{line}\n" for line in lines).encode())
    return lines


def begin(context: Context, record: Record, carry: Carry, waiting: list[str]) -> None:
    done, have = context.converger.done, context.converger.state()
    alike: dict[tuple[str, str], list[str]] = {}
    for name, values in carry.carried.items():
        for pair in values.items():
            alike.setdefault(pair, []).append(name)
    left = list(dict.fromkeys(done.notes))
    if waiting:
        left.append(
            f"{fold_names(waiting)}: down, so their old vnodes stay; `site` carries their values over when they appear"
        )
    sections = {
        "Carried over": [f"{fold_names(names)}: {key} = {text}" for (key, text), names in alike.items()],
        "Also changed": [line for line in done.diff if not line.startswith("~ vnode")],
        "Left": left,
        "The old configuration comes back with": [context.restore_command(record.first_snapshot)],
    }
    path(record).unlink(missing_ok=True)
    lines = [line for title, rows in sections.items() for line in ("", f"{title}:", *(rows or ["nothing"]))]
    append(
        record, [f"Upgrade of {context.controller.host} from {record.progress.old_version} to {have.version}", *lines]
    )
