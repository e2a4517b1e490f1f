"""The modules pbs_snapshot and pbs_restore."""

from typing import Any

from ..context import Context
from ..hooks.names import NEW_NODES_HOOK
from ..moms.replies import notes_on_unread, saved_moms
from ..plan.model import EXISTS, Plan
from ..ranges import fold_names
from ..read import snapshot
from ..read.live import CONFIGURATION
from ..restart_guard.wanted import want_guard_if_needed
from ..state.catalog import ENTITY_LIMITS
from ..state.model import State, items
from ..undo.restore import Restore
from ..want.model import Wanted
from .going_back import go_back


def pbs_snapshot(context: Context) -> dict[str, Any]:
    have = context.source.read((*CONFIGURATION, "scheduler_now", "jobs_to_save", "reservations", "counters"))
    alps = context.source.alps(have, inventory=True)
    target = (
        context.controller.path(context.options["dest"])
        if context.options.get("dest")
        else context.new_record_dir("snapshot")
    )
    if not context.check:
        snapshot.save(target, have, alps, moms=saved_moms(context.moms))
    return {"changed": True, "snapshot": str(target), "notes": notes_on_unread(context.moms)}


def pbs_restore(context: Context) -> dict[str, Any]:
    saved = snapshot.Snapshot(context.controller.path(context.options["src"]))

    def describe(have: State) -> Wanted:
        wanted = Restore(saved.state, saved.about).describe(have)
        want_guard_if_needed(wanted, context.guard)
        return wanted

    def show(plan: Plan) -> None:
        if losses := _losses(plan):
            context.controller.say("\n  ".join(["These are not in the snapshot, so restore deletes them:", *losses]))

    return go_back(context, describe, show, saves_snapshot=True)


def _losses(plan: Plan) -> list[str]:
    """The objects that go, and the values that go from those that stay."""
    gone = [change for change in plan.changes if change.before and change.after is None and change.key != "state"]
    objects = [(change.kind, change.names[0]) for change in gone if change.key == EXISTS]
    gone = [
        change
        for change in gone
        if change.kind != "vnode" or ("node", change.names[0].partition("[")[0]) not in objects
    ]
    holders: dict[tuple[str, str], list[str]] = {}
    for change in gone:
        if (change.kind, change.names[0]) not in objects and change.kind != "hook":
            holders.setdefault((change.kind, change.key), []).extend(change.names)
    values = [f"{kind} {fold_names(names)}".strip() + f": {key}" for (kind, key), names in holders.items()]
    return [f"{kind} {name}" for kind, name in objects if name != NEW_NODES_HOOK] + values + _lost_members(plan)


def _lost_members(plan: Plan) -> list[str]:
    """Of access lists and limits, which lose entries without being unset."""
    lines = []
    for change in plan.changes:
        is_list = change.key.startswith(("acl_", "managers", "operators", *ENTITY_LIMITS))
        lost = [item for item in items(change.before) if item not in items(change.after)]
        if is_list and change.after and lost and "," in str(change.before):
            lines.append(f"{change.kind} {change.names[0]}".strip() + f": {', '.join(lost)} in {change.key}")
    return lines
