"""Jobs can use the sum of a host's vnodes, so an amount that a rule gives to a host goes to its natural vnode alone."""

from dataclasses import dataclass
from typing import Any

from ..errors import PbsError
from ..state.model import AVAILABLE
from ..state.values import same, total
from .model import Changes, Wanted
from .selection import read_names


@dataclass(frozen=True)
class HostAmount:
    source: str
    natural_vnode: str
    key: str


def set_values(
    wanted: Wanted, source: str, rule: dict[str, Any], names: list[str], values: Changes
) -> list[HostAmount]:
    have = wanted.have
    amounts = [key for key, text in values.items() if text and wanted.schema.is_consumable(key)]
    if not amounts or not have.natural_vnodes:
        wanted.set_vnodes(names, values)
        return []
    selected = set(names)
    named = {name for key in ("names", "vnodes") if rule.get(key) is not None for name in read_names(have, rule[key])}
    found, by_host = [], set()
    for natural, siblings in have.natural_vnodes.items():
        if natural in selected and (others := selected.intersection(siblings) - named):
            by_host |= others
            found += [HostAmount(source, natural, key) for key in amounts]
    wanted.set_vnodes([name for name in names if name not in by_host], values)
    rest = {key: text for key, text in values.items() if key not in amounts}
    wanted.set_vnodes([name for name in names if name in by_host], rest)
    return found


def refuse_counting_twice(wanted: Wanted, amounts: list[HostAmount]) -> None:
    """Once all rules have had their say. An amount that the natural vnode has already, or zero, adds nothing."""
    for amount in amounts:
        natural, key = amount.natural_vnode, amount.key
        kind, text = wanted.schema.kind_of("vnode", key), wanted.vnode_value(natural, key)
        if not total(kind, [text]) or same(kind, text, wanted.have.vnodes[natural].get(key)):
            continue
        if holders := [
            name for name in wanted.have.natural_vnodes[natural] if total(kind, [wanted.vnode_value(name, key)])
        ]:
            resource = key.removeprefix(AVAILABLE)
            raise PbsError(
                f"{amount.source}.resources.{resource}: {', '.join(holders[:4])} have their own {resource}, so an amount "
                f"for {natural} would come on top of theirs. Name each vnode under `vnodes`, with its share."
            )
