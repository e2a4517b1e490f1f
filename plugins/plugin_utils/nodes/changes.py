"""A complex as it is once nodes have come and gone, so that one run can plan their values too."""

from collections.abc import Collection
from dataclasses import replace

from ..errors import PbsError
from ..findings import some
from ..hooks.names import NEW_NODES_HOOK
from ..hooks.render import installed_settings, render
from ..ranges import fold_names
from ..state.inventory import short_name
from ..state.model import AVAILABLE, HOST, NID, State, Values, has_state, is_provisioning, is_unreported, items
from ..want.model import Wanted, WantedHook

_SOURCE = "pbs_nodes"
# Creating, the values of the vnodes that the MoMs report, and those of a MoM that reports just then.
_MOST_PASSES = 4


def why_it_stays(have: State, node: str) -> str:
    """Empty if the node can be deleted."""
    vnodes = [have.vnodes[name] for name in have.nodes[node]]
    for key, what in (("jobs", "jobs"), ("resv", "reservations")):
        if names := dict.fromkeys(each.partition("/")[0] for vnode in vnodes for each in items(vnode.get(key))):
            return f"it has the {what} {some(list(names))}"
    if any(map(is_provisioning, vnodes)):
        return "it is provisioning"
    if any(NID in vnode and not has_state(vnode, "Stale") for vnode in vnodes[1:]):
        return "it is the Cray's last login node, and all compute nodes would go with it"
    return ""


def with_nodes_back(have: State, new: dict[str, Values], gone: Collection[str]) -> Wanted:
    """For going back, where a host may have been retired since."""
    lost = set(have.inventory.unknown_to_the_server([values.get("Mom", name) for name, values in new.items()]))
    found = {name: values for name, values in new.items() if values.get("Mom", name) not in lost}
    wanted = with_node_changes(have, found, gone)
    wanted.note_vnodes(new.keys() - found.keys(), "not created again, since the server's host finds no address")
    return wanted


def with_node_changes(have: State, new: dict[str, Values], gone: Collection[str]) -> Wanted:
    """`new` has each node's attributes for `create node`."""
    if unknown := have.inventory.unknown_to_the_server([values.get("Mom", name) for name, values in new.items()]):
        raise PbsError(f"{_SOURCE}: the server's host finds no address for {fold_names(unknown)[:300]}")
    deleted = {node: {name: have.vnodes[name] for name in have.nodes[node]} for node in gone}
    if new or gone:
        going = {name for vnodes in deleted.values() for name in vnodes}
        vnodes = {name: vnode for name, vnode in have.vnodes.items() if name not in going}
        have = replace(have, vnodes=vnodes | {name: _as_created(name, values) for name, values in new.items()})
    wanted = Wanted(have, new_nodes=new, deleted_nodes=deleted, absent_hosts=set(gone))
    awaited = {*new, *installed_settings(have, NEW_NODES_HOOK).get("nodes", ())}
    wanted.unreported_nodes = {name for name in awaited if name in have.vnodes and is_unreported(have.vnodes[name])}
    return wanted


def _as_created(name: str, values: Values) -> Values:
    mom = values.get("Mom", name)
    return {
        "Mom": mom,
        "state": "state-unknown",
        "resv_enable": "True",
        HOST: short_name(mom),
        AVAILABLE + "vnode": name,
    } | values


def hold_back_new_nodes(wanted: Wanted, needs_report: bool, only: Collection[str] | None = None) -> None:
    """With `needs_report`, even a node's own vnode waits. A run that is not the whole site's lets `only` its own nodes go."""
    have, before = wanted.have, installed_settings(wanted.have, NEW_NODES_HOOK)
    needs_report = needs_report or (only is not None and before.get("needs_report", False))
    added = [name for name in wanted.new_nodes if needs_report or wanted.vnodes.get(name)]
    if wanted.new_nodes or before or have.held_vnodes:
        wanted.most_passes = _MOST_PASSES
    if not have.version.runs_our_hooks:
        return
    # In one pass the list either grows, before the nodes are created, or shrinks, after the values are written.
    names = [name for name in before.get("nodes", ()) if name in have.vnodes]
    if not added:
        kept = set() if only is None else set(names).difference(() if needs_report else only)
        names = [name for name in names if name in wanted.unreported_nodes or name in kept]
    nodes = {name: have.vnodes[name].get("Mom", name).partition(".")[0].lower() for name in sorted(names + added)}
    if nodes:
        settings = {"nodes": nodes, "needs_report": needs_report}
        body = render(settings, "nodes/hook_code/hold_back.py")
        wanted.hooks[NEW_NODES_HOOK] = WantedHook(
            _SOURCE, {"event": "runjob", "enabled": "true"}, body, is_late=not added
        )
    elif before:
        wanted.hooks[NEW_NODES_HOOK] = WantedHook(_SOURCE, absent=True)
    else:
        wanted.hooks.pop(NEW_NODES_HOOK, None)
    moms = set(nodes.values())
    wanted.released_vnodes = [
        name
        for name in have.held_vnodes
        if have.vnodes.get(name, {}).get("Mom", "").partition(".")[0].lower() not in moms
    ]
    if nodes:
        held = "they take" if needs_report else "any further vnodes that they have take"
        note = f"{fold_names(nodes)[:300]} are new: {held} no job until their MoMs have reported and site has run after that"
        wanted.notes.append(note)
        wanted.notes_on_what_stays.append(note)
