"""Folds values on many vnodes into a few rules."""

from typing import Any

from ..ranges import fold_list, fold_nids
from ..state.model import AVAILABLE, NID, State


def fold_rules(have: State, values: dict[str, dict[str, Any]]) -> list[dict[str, Any]]:
    """`values` are typed, by vnode and key. Values that stand on the same vnodes share a rule."""
    holders: dict[tuple[str, str], tuple[Any, list[str]]] = {}
    for name, own in values.items():
        for key, value in own.items():
            holders.setdefault((key, repr(value)), (value, []))[1].append(name)
    rules: dict[tuple[str, ...], dict[str, Any]] = {}
    for (key, _), (value, names) in holders.items():
        if tuple(names) not in rules:
            rules[tuple(names)] = _selector(have, names)
        rules[tuple(names)].setdefault("resources" if key.startswith(AVAILABLE) else "attributes", {})[
            key.removeprefix(AVAILABLE)
        ] = value
    return [rules[names] for names in sorted(rules, key=len, reverse=True)]


def _selector(have: State, names: list[str]) -> dict[str, Any]:
    """By nid where whole nodes are meant, since nids outlast an upgrade and names do not."""
    if len(have.cray_hosts) == 1 and all(have.vnodes[name].get(NID, "").isdecimal() for name in names):
        (cray,) = have.cray_hosts
        nids = {int(have.vnodes[name][NID]) for name in names}
        if {name for nid in nids for name in have.live(have.cray_nodes.get((cray, nid), []))} == set(names):
            return {"nids": fold_nids(nids)}
    folded = fold_list(names)
    return {"names": folded[0] if len(folded) == 1 else folded}
