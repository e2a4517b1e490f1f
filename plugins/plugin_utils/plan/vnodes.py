"""Plans vnode values, with like changes together."""

from ..ranges import fold_names
from ..state.model import is_provisioning
from ..want.model import Changes, Wanted
from .attributes import differing
from .model import Plan, VnodeWrite, change_text


def plan_vnodes(plan: Plan, wanted: Wanted, wiped: set[str]) -> None:
    # Deleting a resource unsets it everywhere in one request.
    deleted = {name for name, each in wanted.resources.items() if each.absent}
    alike: dict[tuple[object, ...], list[str]] = {}
    waiting = []
    for name, changes in wanted.vnodes.items():
        vnode = wanted.have.vnodes[name]
        if not is_provisioning(vnode):
            alike.setdefault((*changes.items(), *map(vnode.get, changes)), []).append(name)
        elif differing(wanted, "vnode", vnode, changes, wiped):
            waiting.append(name)
    wanted.note_vnodes(waiting, "these vnodes are provisioning, so they are left for the next run")
    writes: dict[tuple[tuple[str, str | None], ...], list[str]] = {}
    lines: dict[tuple[str, str | None, str | None], list[str]] = {}
    for names in alike.values():
        vnode = wanted.have.vnodes[names[0]]
        found = differing(wanted, "vnode", vnode, wanted.vnodes[names[0]], wiped | deleted)
        if found:
            writes.setdefault(_ordered(found), []).extend(names)
        for key, text in found.items():
            lines.setdefault((key, None, text or "free") if key == "state" else (key, vnode.get(key), text), []).extend(
                names
            )
    plan.diff += [f"~ vnode {fold_names(names)}: {change_text(*change)}" for change, names in lines.items()]
    for values, names in writes.items():
        plan.steps.append(
            VnodeWrite(names, dict(values), {key: wanted.schema.kind_of("vnode", key) for key, _ in values})
        )


def _ordered(changes: Changes) -> tuple[tuple[str, str | None], ...]:
    """PBS takes a current_aoe only once it is in the aoe list."""
    return tuple(sorted(changes.items(), key=lambda change: (change[0] == "current_aoe", change[0])))
