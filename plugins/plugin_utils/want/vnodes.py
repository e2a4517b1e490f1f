"""The variable pbs_vnodes: rules, of which a later one wins."""

from typing import Any

from ..errors import PbsError, blame
from ..ranges import fold_names
from ..state import catalog
from ..state.alps import Alps
from ..state.model import AOE, AVAILABLE, VNTYPE, items
from ..state.values import same, total
from . import fields
from .declared import keys_of
from .model import Changes, Wanted
from .selection import read_names, select

_MOST_PASSES = 5


def add_vnode_rules(wanted: Wanted, given: list[Any]) -> None:
    rules = [fields.mapping(f"pbs_vnodes[{at}]", rule, keys_of("vnodes")) for at, rule in enumerate(given)]
    # A `where` may look at what a later rule sets, and must see now what it would see in the next run.
    passes = _MOST_PASSES if len(rules) > 1 and any(rule.get("where") for rule in rules[:-1]) else 1
    previous = None
    for _ in range(passes):
        selections = [_apply(wanted, f"pbs_vnodes[{at}]", rule) for at, rule in enumerate(rules)]
        if selections == previous or passes == 1:
            return
        previous = selections
    raise PbsError("pbs_vnodes: the rules keep changing the values that their own `where` selects by")


def _apply(wanted: Wanted, source: str, rule: dict[str, Any]) -> list[str]:
    values = fields.table_changes(wanted, "vnode", f"{source}.resources", "resources_available", rule.get("resources"))
    values |= fields.attribute_changes(wanted, "vnode", f"{source}.attributes", rule.get("attributes"), {})
    if values.get("queue") and wanted.queue(str(values["queue"])).get("queue_type") != "Execution":
        raise PbsError(f"{source}.attributes.queue: there is no execution queue {values['queue']}")
    additions, removals = (_members(wanted, f"{source}.{action}", rule.get(action)) for action in ("add", "remove"))
    names = select(wanted, source, rule)
    if values.get("current_aoe"):
        _refuse_untrue_mode(wanted, source, names, str(values["current_aoe"]), wanted.have.require_alps())
    _refuse_change_after_creation(wanted, source, names, values)
    _set_values(wanted, source, rule, names, values)
    for key in additions | removals:
        added, removed = items(additions.get(key)), items(removals.get(key))
        for name in names:
            have = items(wanted.vnode_value(name, key))
            if (edited := [item for item in dict.fromkeys(have + added) if item not in removed]) != have:
                if key == VNTYPE and not edited:
                    raise PbsError(
                        f"{source}.remove.vntype: that would leave {name} without a vntype; add another in the same rule"
                    )
                wanted.set_vnodes([name], {key: ",".join(edited) or None})
    return names


def _refuse_change_after_creation(wanted: Wanted, source: str, names: list[str], values: Changes) -> None:
    for key in catalog.ONLY_AT_CREATION.intersection(values):
        if others := [name for name in names if wanted.have.vnodes[name].get(key) != values[key]]:
            raise PbsError(
                f"{source}.attributes.{key}: {fold_names(others)} have another value, and PBS takes it only with "
                f"`create node`. Delete each host while no job runs on it, create it with its {key}, and run again."
            )


def _set_values(wanted: Wanted, source: str, rule: dict[str, Any], names: list[str], values: Changes) -> None:
    """Jobs can use the sum of a host's vnodes, so an amount that is given to a host goes to its natural vnode alone."""
    have = wanted.have
    amounts: Changes = {key: text for key, text in values.items() if text and wanted.schema.is_consumable(key)}
    if not amounts or rule.get("names") is None or not have.natural_vnodes:
        wanted.set_vnodes(names, values)
        return
    selected, named = set(names), dict.fromkeys(read_names(have, rule["names"]))
    by_host: set[str] = set()
    for name in named:
        for natural in selected.intersection(have.natural_vnodes.keys() & have.vnodes_named(name)):
            others = [each for each in have.natural_vnodes[natural] if each in selected and each not in named]
            _refuse_second_amount(wanted, source, natural, others, amounts)
            by_host.update(others)
    wanted.set_vnodes([name for name in names if name not in by_host], values)
    rest = {key: text for key, text in values.items() if key not in amounts}
    wanted.set_vnodes([name for name in names if name in by_host], rest)


def _refuse_second_amount(wanted: Wanted, source: str, natural: str, others: list[str], amounts: Changes) -> None:
    for key, text in amounts.items():
        kind = wanted.schema.kind_of("vnode", key)
        is_new = total(kind, [text]) and not same(kind, text, wanted.have.vnodes[natural].get(key))
        if is_new and total(kind, (wanted.vnode_value(name, key) for name in others)):
            resource = key.removeprefix(AVAILABLE)
            raise PbsError(
                f"{source}.resources.{resource}: {', '.join(others[:4])} have their own {resource}, so an amount for "
                f"{natural} would come on top of theirs. Name each vnode under `vnodes`, with its share."
            )


def _refuse_untrue_mode(wanted: Wanted, source: str, names: list[str], mode: str, alps: Alps | None) -> None:
    """PBS believes current_aoe, and would start jobs that ask for this mode without a reboot."""
    if not alps:
        return
    running = {name: node.mode for _, node, vnodes in alps.xeon_phi_nodes(wanted.have) for name in vnodes}
    if untrue := [name for name in names if running.get(name, mode) != mode]:
        raise PbsError(
            f"{source}.attributes.current_aoe: {fold_names(untrue)} do not run {mode}, but "
            f"{', '.join(sorted({str(running[name]) for name in untrue}))}. Setting it reboots no node; "
            f"a job that asks for aoe={mode} does."
        )


def _members(wanted: Wanted, source: str, given: object) -> Changes:
    for name in fields.mapping(source, given):
        with blame(f"{source}.{name}"):
            if (kind := wanted.schema.resource(name).type) != "string_array":
                raise ValueError(f"only a string_array has members, and this is a {kind}; set it under `resources`")
    return fields.table_changes(wanted, "vnode", source, AVAILABLE[:-1], given)


def keep_running_modes(wanted: Wanted) -> None:
    """A vnode whose current_aoe is not in its aoe list is lost at the next server restart."""
    kept = []
    for name, changes in wanted.vnodes.items():
        if AOE in changes or "current_aoe" in changes:
            running, modes = wanted.vnode_value(name, "current_aoe"), items(wanted.vnode_value(name, AOE))
            if running and running not in modes:
                changes[AOE] = ",".join([*modes, running])
                kept.append(name)
    wanted.note_vnodes(kept, "the aoe list keeps the running mode, or PBS would drop the vnode at its next restart")
