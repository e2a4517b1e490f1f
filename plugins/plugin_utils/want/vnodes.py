"""The variable pbs_vnodes: rules, of which a later one wins."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from ..errors import PbsError, blame
from ..ranges import fold_names
from ..state import catalog
from ..state.alps import Alps
from ..state.model import AOE, AVAILABLE, VNTYPE, items
from . import fields
from .declared import keys_of
from .host_amounts import HostAmount, refuse_counting_twice, set_values
from .model import Changes, Wanted
from .selection import SetLater, select

_MOST_PASSES = 5


@dataclass
class _Effect:
    """What one rule did."""

    names: list[str]
    keys: list[str]
    host_amounts: list[HostAmount]


def add_vnode_rules(wanted: Wanted, given: list[Any], last: dict[str, dict[str, Any]] | None = None) -> None:
    """A `where` may look at what a later rule sets, and must see now what it would see in the next run.

    So the rules are applied anew, each time knowing what the later ones did, until they select the same.
    The `last` rules are by the name of their variable.
    """
    rules = [fields.mapping(f"pbs_vnodes[{at}]", rule, keys_of("vnodes")) for at, rule in enumerate(given)]
    sources = [f"pbs_vnodes[{at}]" for at in range(len(rules))]
    for source, rule in (last or {}).items():
        sources.append(source)
        rules.append(rule)
    looks_ahead = any(rule.get("where") for rule in rules[:-1])
    start = wanted.vnodes
    previous: list[_Effect] = []
    for _ in range(_MOST_PASSES):
        outcome = wanted.vnodes
        if looks_ahead:
            wanted.vnodes = {name: dict(changes) for name, changes in start.items()}
        effects = [
            _apply(wanted, sources[at], rule, partial(_set_later, previous[at + 1 :], outcome))
            for at, rule in enumerate(rules)
        ]
        if effects == previous or not looks_ahead:
            refuse_counting_twice(wanted, [amount for effect in effects for amount in effect.host_amounts])
            return
        previous = effects
    raise PbsError("pbs_vnodes: the rules keep changing the values that their own `where` selects by")


def _set_later(later: list[_Effect], outcome: dict[str, Changes], key: str) -> Changes:
    """By vnode, the value that later rules gave this key."""
    names = (name for effect in later if key in effect.keys for name in effect.names)
    return {name: outcome[name][key] for name in names if key in outcome.get(name, ())}


def _apply(wanted: Wanted, source: str, rule: dict[str, Any], set_later: SetLater) -> _Effect:
    values = fields.table_changes(wanted, "vnode", f"{source}.resources", "resources_available", rule.get("resources"))
    values |= fields.attribute_changes(wanted, "vnode", f"{source}.attributes", rule.get("attributes"), {})
    if values.get("queue") and wanted.queue(str(values["queue"])).get("queue_type") != "Execution":
        raise PbsError(f"{source}.attributes.queue: there is no execution queue {values['queue']}")
    additions, removals = (_members(wanted, f"{source}.{action}", rule.get(action)) for action in ("add", "remove"))
    names = select(wanted, source, rule, set_later)
    if values.get("current_aoe"):
        _refuse_untrue_mode(wanted, source, names, str(values["current_aoe"]), wanted.have.require_alps())
    _refuse_change_after_creation(wanted, source, names, values)
    host_amounts = set_values(wanted, source, rule, names, values)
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
    return _Effect(names, [*values, *additions, *removals], host_amounts)


def _refuse_change_after_creation(wanted: Wanted, source: str, names: list[str], values: Changes) -> None:
    for key in catalog.ONLY_AT_CREATION.intersection(values):
        others = [name for name in names if wanted.have.vnodes[name].get(key) != values[key]]
        if others := [name for name in others if name not in wanted.new_nodes]:
            raise PbsError(
                f"{source}.attributes.{key}: {fold_names(others)} have another value, and PBS takes it only with "
                f"`create node`. Make each node absent in pbs_nodes for one run, and then present again."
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
