"""What `site` owes to upgrades: values for nodes that were down during one, and no scheduling while one is open."""

from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import PbsError
from ..ranges import expand_names, fold_names
from ..state.model import State
from ..want.model import Wanted
from . import records

if TYPE_CHECKING:
    from .carry import Carry


def leave_scheduling_to_upgrade(upgrades: list[records.Record], wanted: Wanted) -> None:
    if any(record.holds_scheduling for record in upgrades):
        wanted.withhold_scheduling()
        wanted.notes.append("An upgrade is under way, so scheduling is left for upgrade_finish to resume")


class LateNodes:
    def __init__(self, directory: Path) -> None:
        self.records = records.records(directory)
        self.carries: dict[int, Carry] = {}

    def want(self, wanted: Wanted) -> None:
        for position, record in enumerate(self.records):
            # The snapshot is large, so it is opened only once one of its nodes is back.
            if back := {host for host in expand_names(record.progress.waiting) if host in wanted.have.hosts}:
                from .carry import Carry

                self.carries[position] = Carry(record.before, back)
                self.carries[position].want(wanted)

    def check(self, wanted: Wanted) -> None:
        for carry in self.carries.values():
            carry.refuse_conflicts(wanted)
        for record in self.records:
            # What `site` put on the new vnodes now would be taken for an admin's edit, and win over the site's old values.
            if record.awaits_carrying and wanted.have.version.text != record.progress.old_version:
                raise PbsError(
                    f"The upgrade from {record.progress.old_version} has not been finished. Run upgrade_finish, which also converges."
                )
        leave_scheduling_to_upgrade(self.records, wanted)

    def mark_carried(self, have: State) -> None:
        for position, carry in self.carries.items():
            record = self.records[position]
            waiting, superseded = carry.outcome(have)
            waiting += [host for host in expand_names(record.progress.waiting) if host not in (carry.hosts or ())]
            record.save(
                waiting=fold_names(waiting),
                superseded=fold_names(superseded + expand_names(record.progress.superseded)),
            )
