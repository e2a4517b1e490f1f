"""Plans vnode values, with like changes together."""

from ..ranges import fold_names
from ..state.model import is_provisioning
from ..want.model import Changes, Wanted
from .attributes import differing, uncarriable
from .model import Plan, VnodeDeletion, VnodeWrite, change_text


def plan_vnodes(plan: Plan, wanted: Wanted, wiped: set[str]) -> None:
    have = wanted.have
    # Deleting a resource unsets it everywhere in one request.
    deleted = {name for name, each in wanted.resources.items() if each.absent}
    writes: dict[tuple[tuple[tuple[str, str | None], ...], bool], list[str]] = {}
    lines: dict[tuple[str, str | None, str | None], list[str]] = {}
    for names in _alike(plan, wanted, wiped):
        vnode, changes = have.vnodes[names[0]], wanted.vnodes[names[0]]
        found = differing(wanted, "vnode", vnode, changes, wiped | deleted)
        plan.notes += uncarriable(vnode, changes)
        is_down = "state" in changes and names[0] in have.down_by_themselves
        if is_down and changes["state"] == "free":
            found["state"] = "free"
        if found:
            writes.setdefault((_ordered(found), is_down and "state" in found), []).extend(names)
        for key, text in found.items():
            change = (key, None, text or "free") if key == "state" else (key, vnode.get(key), text)
            lines.setdefault(change, []).extend(names)
        # The comment tells `undo` whether the vnode is still offline for this run's reason.
        reason = {"comment": vnode.get("comment")} if found.get("state") == "offline" else {}
        plan.record("vnode", names, vnode, reason | found)
    plan.diff += [f"~ vnode {fold_names(names)}: {change_text(*change)}" for change, names in lines.items()]
    for (values, clears_down), names in writes.items():
        kinds = {key: wanted.schema.kind_of("vnode", key) for key, _ in values}
        plan.steps.append(VnodeWrite(names, dict(values), kinds, clears_down))


def _alike(plan: Plan, wanted: Wanted, wiped: set[str]) -> list[list[str]]:
    """Groups of vnodes that have the same and are to get the same."""
    have, waiting = wanted.have, []
    alike: dict[tuple[object, ...], list[str]] = {}
    for name, changes in wanted.vnodes.items():
        vnode = have.vnodes[name]
        if not is_provisioning(vnode):
            circumstances = (vnode.get("comment"), name in have.down_by_themselves) if "state" in changes else ()
            alike.setdefault((*changes.items(), *map(vnode.get, changes), *circumstances), []).append(name)
        elif differing(wanted, "vnode", vnode, changes, wiped):
            waiting.append(name)
    if waiting:
        plan.notes.append(f"{fold_names(waiting)}: these vnodes are provisioning, so they are left for the next run")
    return list(alike.values())


def _ordered(changes: Changes) -> tuple[tuple[str, str | None], ...]:
    """PBS takes a current_aoe only once it is in the aoe list."""
    return tuple(sorted(changes.items(), key=lambda change: (change[0] == "current_aoe", change[0])))


def plan_deletions(plan: Plan, wanted: Wanted) -> None:
    if names := [name for name in wanted.absent_vnodes if name in wanted.have.vnodes]:
        plan.add(f"- vnode {fold_names(names)}", VnodeDeletion(names))
