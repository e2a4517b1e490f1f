"""What `undo` and `restore` share."""

from collections.abc import Callable
from typing import Any

from ..apply.converge import Describe
from ..context import Context
from ..explain.matcher import Matcher
from ..findings import some
from ..plan.model import Plan
from ..state.model import State
from ..undo.recording import recorded
from ..upgrade.late_nodes import leave_scheduling_to_upgrade
from ..upgrade.records import records
from ..want.model import Wanted


def go_back(context: Context, describe: Describe, show: Callable[[Plan], None], saves_snapshot: bool) -> dict[str, Any]:
    """`show` tells of the plan before its first write."""

    def describe_beside_upgrade(have: State) -> Wanted:
        wanted = describe(have)
        leave_scheduling_to_upgrade(records(context.records_dir), wanted)
        return wanted

    converger = context.converger
    before = converger.state()
    converger.before_write.append(lambda _, plan: show(plan))
    with recorded(context, saves_snapshot) as undo:
        converger.converge(describe_beside_upgrade)
    if (after := converger.state()) is not before:
        context.source.add_workload(after)
        stuck = Matcher(after).stuck_jobs(after.jobs, unless=Matcher(before))
        converger.done.notes += [
            f"Jobs {some(jobs)} can no longer run, and need a qalter: {reason}" for reason, jobs in stuck.items()
        ]
    return converger.result() | undo
