"""Plans vnode values, with like changes together."""

from ..ranges import fold_names
from ..state.model import has_state, is_provisioning, is_stale
from ..state.site_values import chosen_cpus, creation_values, own_comment, site_values
from ..want.model import Changes, Wanted
from .attributes import differing, uncarriable
from .model import EXISTS, FileWrite, NodeCreation, Plan, Step, VnodeDeletion, VnodeWrite, change_text


def plan_vnodes(plan: Plan, wanted: Wanted, wiped: set[str]) -> None:
    have = wanted.have
    # Deleting a resource unsets it everywhere in one request.
    deleted = {name for name, each in wanted.resources.items() if each.absent}
    writes: dict[tuple[tuple[tuple[str, str | None], ...], bool], list[str]] = {}
    lines: dict[tuple[str, str | None, str | None], list[str]] = {}
    creations: dict[tuple[tuple[str, str | None], ...], list[str]] = {}
    _plan_identities(plan, wanted)
    for names in _alike(plan, wanted, wiped):
        vnode, changes = have.vnodes[names[0]], wanted.vnodes[names[0]]
        found = differing(wanted, "vnode", vnode, changes, wiped | deleted)
        plan.notes += uncarriable(vnode, changes)
        is_down = "state" in changes and names[0] in have.down_by_themselves
        if is_down and changes["state"] == "free":
            found["state"] = "free"
        if names[0] in wanted.new_nodes:
            creations.setdefault(_ordered(found), []).extend(names)
        elif found:
            writes.setdefault((_ordered(found), is_down and "state" in found), []).extend(names)
        for key, text in found.items():
            change = (key, None, text or "free") if key == "state" else (key, vnode.get(key), text)
            lines.setdefault(change, []).extend(names)
        # The comment tells `undo` whether the vnode is still offline for this run's reason.
        reason = {"comment": vnode.get("comment")} if found.get("state") == "offline" else {}
        plan.record("vnode", names, vnode, reason | found)
    plan.diff += [f"~ vnode {fold_names(names)}: {change_text(*change)}" for change, names in lines.items()]
    creations.setdefault((), []).extend(name for name in wanted.new_nodes if name not in wanted.vnodes)
    for values, names in creations.items():
        kinds = {key: wanted.schema.kind_of("vnode", key) for key, _ in values}
        plan.steps += [NodeCreation(names, wanted.new_nodes, dict(values), kinds)] if names else []
    for (values, clears_down), names in writes.items():
        kinds = {key: wanted.schema.kind_of("vnode", key) for key, _ in values}
        plan.steps.append(VnodeWrite(names, dict(values), kinds, clears_down))


def _plan_identities(plan: Plan, wanted: Wanted) -> None:
    if wanted.new_nodes:
        plan.add(f"+ node {fold_names(wanted.new_nodes)}")
        plan.record("node", list(wanted.new_nodes), {}, {EXISTS: "yes"})


def _alike(plan: Plan, wanted: Wanted, wiped: set[str]) -> list[list[str]]:
    """Groups of vnodes that have the same and are to get the same."""
    have, waiting = wanted.have, []
    alike: dict[tuple[object, ...], list[str]] = {}
    for name, changes in wanted.vnodes.items():
        vnode = have.vnodes[name]
        if not is_provisioning(vnode):
            circumstances = (vnode.get("comment"), name in have.down_by_themselves) if "state" in changes else ()
            alike.setdefault(
                (name in wanted.new_nodes, *changes.items(), *map(vnode.get, changes), *circumstances), []
            ).append(name)
        elif differing(wanted, "vnode", vnode, changes, wiped):
            waiting.append(name)
    if waiting:
        plan.notes.append(f"{fold_names(waiting)}: these vnodes are provisioning, so they are left for the next run")
    return list(alike.values())


def _ordered(changes: Changes) -> tuple[tuple[str, str | None], ...]:
    """PBS takes a current_aoe only once it is in the aoe list."""
    return tuple(sorted(changes.items(), key=lambda change: (change[0] == "current_aoe", change[0])))


def plan_release(plan: Plan, wanted: Wanted) -> None:
    """The hook for new nodes has let go of these. One that has been given a reason to be offline stays so."""
    have = wanted.have
    names = [
        name
        for name in wanted.released_vnodes
        if has_state(have.vnodes.get(name, {}), "offline") and not is_stale(have.vnodes[name])
        if wanted.vnodes.get(name, {}).get("state") != "offline" and not own_comment(have.vnodes[name])
    ]
    if wanted.released_vnodes:
        steps: list[Step] = [VnodeWrite(names, {"state": "free"}, {"state": "state"})] if names else []
        steps += [FileWrite(f"hpcops/held-{name}", b"", None) for name in wanted.released_vnodes]
        plan.add(f"~ vnode {fold_names(wanted.released_vnodes)}: no longer held back as new", *steps)


def plan_deletions(plan: Plan, wanted: Wanted) -> None:
    if wanted.deleted_nodes:
        # PBS deletes a node's own vnode only after its others.
        names = [name for vnodes in wanted.deleted_nodes.values() for name in reversed(vnodes)]
        plan.add(f"- node {fold_names(wanted.deleted_nodes)}", VnodeDeletion(names))
    for node, vnodes in wanted.deleted_nodes.items():
        held = creation_values(node, vnodes[node]) | {EXISTS: "yes"}
        plan.record("node", [node], held, dict.fromkeys(held))
        for name, vnode in vnodes.items():
            held = site_values(vnode, wanted.have) | (chosen_cpus(vnode) if len(vnodes) == 1 else {})
            plan.record("vnode", [name], held, dict.fromkeys(held))
    if names := [name for name in wanted.absent_vnodes if name in wanted.have.vnodes]:
        plan.add(f"- vnode {fold_names(names)}", VnodeDeletion(names))
