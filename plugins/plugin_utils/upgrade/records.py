"""The record of each upgrade, on the controller. Every step saves its progress here, so that a run can be cut anywhere."""

from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path

from ..errors import PbsError
from ..read.snapshot import Snapshot
from ..state.model import State
from ..storage import read_record, write_record

# In order. `abandoned` ends an upgrade that never happened.
DRAINING, PREPARED, INSTALLING, CARRIED, RESUMED, DONE, ABANDONED = [
    "draining",
    "prepared",
    "installing",
    "carried",
    "resumed",
    "done",
    "abandoned",
]


@dataclass
class Progress:
    phase: str
    old_version: str
    # What `scheduling` was, on the server and on each further scheduler.
    scheduling: dict[str, str]
    installed: list[str] = field(default_factory=list)
    # Ranges of names: Cray hosts whose values wait for the node to come up, and old vnodes that may be deleted.
    waiting: str = ""
    superseded: str = ""


@dataclass
class Record:
    directory: Path
    progress: Progress

    @property
    def is_open(self) -> bool:
        return self.progress.phase not in (DONE, ABANDONED)

    @property
    def awaits_carrying(self) -> bool:
        return self.progress.phase in (DRAINING, PREPARED, INSTALLING)

    @property
    def holds_scheduling(self) -> bool:
        return self.is_open and self.progress.phase != RESUMED

    @property
    def first_snapshot(self) -> Path:
        """Taken before anything was changed, and never overwritten."""
        return self.directory / "before"

    @property
    def last_snapshot(self) -> Path:
        """Taken each time the old complex has drained."""
        return self.directory / "drained"

    @cached_property
    def before(self) -> State:
        return Snapshot(self.last_snapshot if self.last_snapshot.exists() else self.first_snapshot).state

    def save(self, **changes: object) -> None:
        vars(self.progress).update(changes)
        write_record(self.directory / "record.json", asdict(self.progress))


def records(directory: Path) -> list[Record]:
    """A complex's upgrades, oldest first."""
    found = []
    for path in sorted(directory.glob("upgrade-*/record.json")):
        stored = read_record(path.read_bytes(), path)
        try:
            found.append(
                Record(path.parent, Progress(**{key: value for key, value in stored.items() if key != "format"}))
            )
        except TypeError as error:
            raise PbsError(f"{path} is damaged: {error}") from None
    return found


def open_record(directory: Path) -> Record | None:
    return next((record for record in records(directory) if record.is_open), None)


def new_record(directory: Path, progress: Progress) -> Record:
    return Record(directory / f"upgrade-{len(list(directory.glob('upgrade-*'))) + 1:03}", progress)
