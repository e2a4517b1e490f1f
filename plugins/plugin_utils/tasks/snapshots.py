"""The modules pbs_snapshot and pbs_restore."""

from typing import Any

from ..context import Context
from ..features.restore import Restore
from ..findings import some
from ..match.matcher import Matcher
from ..read import snapshot
from ..read.live import CONFIGURATION, WORKLOAD
from ..state.model import State
from ..upgrade.latecomers import leave_scheduling_to_upgrade
from ..upgrade.records import records
from ..want.model import Wanted


def pbs_snapshot(context: Context) -> dict[str, Any]:
    have = context.source.read((*CONFIGURATION, *WORKLOAD, "counters"))
    alps = context.source.alps(have, inventory=True)
    target = (
        context.controller.path(context.options["dest"])
        if context.options.get("dest")
        else context.new_snapshot_dir("snapshot")
    )
    if not context.check:
        snapshot.save(target, have, alps)
    return {"changed": True, "snapshot": str(target)}


def pbs_restore(context: Context) -> dict[str, Any]:
    saved = snapshot.Snapshot(context.controller.path(context.options["src"]))

    def describe(have: State) -> Wanted:
        wanted = Restore(saved.state, saved.about, context.source).describe(have)
        leave_scheduling_to_upgrade(records(context.records_dir), wanted)
        return wanted

    converger = context.converger
    before = converger.state()
    with context.undoable() as undo:
        converger.converge(describe)
    if (after := converger.state()) is not before:
        context.source.add_workload(after)
        stuck = Matcher(after).stuck_jobs(after.jobs, unless=Matcher(before))
        converger.done.notes += [
            f"Jobs {some(jobs)} can no longer run, and need a qalter: {reason}" for reason, jobs in stuck.items()
        ]
    return context.converger.result() | undo
