"""Folds values on many vnodes into a few rules."""

from typing import Any

from ..ranges import fold_list, fold_nids
from ..state.model import AVAILABLE, NID, State
from ..state.schema import Schema


def fold_rules(have: State, values: dict[str, dict[str, Any]]) -> list[dict[str, Any]]:
    """`values` are typed, by vnode and key. Values that stand on the same vnodes share a rule."""
    holders: dict[tuple[str, str], tuple[Any, list[str]]] = {}
    for name, own in values.items():
        for key, value in own.items():
            holders.setdefault((key, repr(value)), (value, []))[1].append(name)
    rules: dict[tuple[str, ...], dict[str, Any]] = {}
    for (key, _), (value, names) in holders.items():
        part = "resources" if key.startswith(AVAILABLE) else "attributes"
        rules.setdefault(tuple(names), {}).setdefault(part, {})[key.removeprefix(AVAILABLE)] = value
    schema = Schema(have)
    for group, rule in rules.items():
        has_amounts = any(schema.is_consumable(AVAILABLE + name) for name in rule.get("resources", {}))
        rules[group] = _selector(have, list(group), has_amounts) | rule
    return [rules[names] for names in sorted(rules, key=len, reverse=True)]


def _selector(have: State, names: list[str], has_amounts: bool) -> dict[str, Any]:
    """By nid where whole nodes are meant, since nids outlast an upgrade and names do not."""
    if len(have.cray_hosts) == 1 and all(have.vnodes[name].get(NID, "").isdecimal() for name in names):
        (cray,) = have.cray_hosts
        nids = {int(have.vnodes[name][NID]) for name in names}
        if {name for nid in nids for name in have.live(have.cray_nodes.get((cray, nid), []))} == set(names):
            return {"nids": fold_nids(nids)}
    chosen, selector = set(names), "names"
    others = {name for natural in chosen & have.natural_vnodes.keys() for name in have.natural_vnodes[natural]}
    if others and (has_amounts or not others <= chosen):
        selector = "vnodes"
    else:
        chosen -= others
    folded = fold_list(chosen)
    return {selector: folded[0] if len(folded) == 1 else folded}
