"""Compares what requests select before and after an upgrade, over the nodes that are in service on both sides."""

from collections.abc import Iterator
from dataclasses import replace

from ..cray.successors import Succession
from ..explain.machine import is_in_service
from ..explain.matcher import Matcher
from ..findings import ADVICE, SERIOUS, Finding, some
from ..state.model import AOE, AVAILABLE, HBMEM, VNTYPE, State, is_stale, items
from ..state.site_values import site_values
from ..state.values import is_amount, spell_amount, total
from .carry import Carry

_ACCEPT = "correct the values and run upgrade_finish again, or resume with pbs_upgrade_accept"


def _as_it_last_was(carry: Carry, have: State) -> State:
    """The snapshot, with what an admin changed on the old vnodes after it was taken."""
    before, vnodes = carry.before, dict(carry.before.vnodes)
    for name in (name for name in vnodes if name in have.vnodes and is_stale(have.vnodes[name])):
        saved, held = site_values(vnodes[name], before), carry.held(have, name)
        if saved != held:
            vnodes[name] = (
                {key: text for key, text in vnodes[name].items() if key not in saved} | {"state": "free"} | held
            )
            vnodes[name].setdefault(VNTYPE, "cray_compute")
    return replace(before, vnodes=vnodes)


def differences(carry: Carry, have: State, modes_named: bool) -> Iterator[Finding]:
    before = _as_it_last_was(carry, have)
    nodes = [
        node
        for node in carry.nodes
        if node.new
        and all(is_in_service(before, name) for name in node.old)
        and all(is_in_service(have, name) for name in node.new)
    ]
    old, new = (
        Matcher(before, {name for node in nodes for name in node.old}),
        Matcher(have, {name for node in nodes for name in node.new}),
    )
    yield from _selections(old, new, nodes, modes_named)
    yield from _amounts(old, new, nodes)
    for reason, jobs in new.stuck_jobs(have.jobs, unless=old).items():
        yield Finding(
            "queued_job", SERIOUS, f"jobs {some(jobs)} can no longer run", reason, f"qalter them or {_ACCEPT}"
        )
    for queue in have.queues.keys() & before.queues.keys():
        if (obstacle := new.why_defaults_fail(queue)) and not old.why_defaults_fail(queue):
            yield Finding(
                "queue_defaults",
                SERIOUS,
                f"the defaults of queue {queue} can no longer run",
                str(obstacle).rstrip("."),
                _ACCEPT,
            )


def _selected(matcher: Matcher, key: str, host_of: dict[str, str]) -> dict[str, set[str]]:
    """The physical nodes that each value selects. For an amount, those that have any."""
    kind = matcher.schema.kind_of("vnode", key)
    found: dict[str, set[str]] = {}
    for name, host in host_of.items():
        if (text := matcher.have.vnodes[name].get(key)) is not None:
            for value in ["any amount"] if is_amount(kind) else items(text):
                found.setdefault(value, set()).add(host)
    return found


def _selections(old: Matcher, new: Matcher, nodes: list[Succession], modes_named: bool) -> Iterator[Finding]:
    hosts = (
        {name: node.host for node in nodes for name in node.old},
        {name: node.host for node in nodes for name in node.new},
    )
    keys = {
        key
        for name in hosts[0]
        for key in site_values(old.have.vnodes[name], old.have)
        if key.startswith(AVAILABLE) or key == "queue"
    }
    for key in sorted(keys | {VNTYPE, HBMEM}):
        was, now = _selected(old, key, hosts[0]), _selected(new, key, hosts[1])
        label = key.removeprefix(AVAILABLE)
        for value in was:
            # hbmem and the running modes come from ALPS, and naming modes is a wish for other lists.
            for verb, names, harmless in (
                ("no longer reaches", was[value] - now.get(value, set()), key == AOE and modes_named),
                ("now also reaches", now.get(value, set()) - was[value], key in (AOE, HBMEM)),
            ):
                if names:
                    severity, fix = (ADVICE, "nothing to do") if harmless else (SERIOUS, _ACCEPT)
                    yield Finding(
                        "selection",
                        severity,
                        f"{label}={value} {verb} these nodes",
                        "Jobs that ask for it land elsewhere than before",
                        fix,
                        list(names),
                    )
        if key == HBMEM and now and not was:
            yield Finding(
                "hardware",
                ADVICE,
                "these nodes gained hbmem",
                "Jobs can ask for it",
                "nothing to do",
                list(now["any amount"]),
            )


def _amounts(old: Matcher, new: Matcher, nodes: list[Succession]) -> Iterator[Finding]:
    """How much each node has in all. What the MoM reports may change; what the site set may not."""
    own = [
        name for name, each in old.have.resources.items() if each.consumable and not each.builtin and name != "hbmem"
    ]
    for resource in ("ncpus", "naccelerators", *own):
        key, kind = AVAILABLE + resource, old.have.resources[resource].type
        changed: dict[tuple[float, float], list[str]] = {}
        for node in nodes:
            was = total(kind, [old.have.vnodes[name].get(key) for name in node.old])
            now = total(kind, [new.have.vnodes[name].get(key) for name in node.new])
            if was != now and (was or resource not in own):
                changed.setdefault((was, now), []).append(node.host)
        for (was, now), names in changed.items():
            problem = f"these nodes have {resource}={spell_amount(kind, now)}, where they had {spell_amount(kind, was)}"
            severity, fix = (SERIOUS, _ACCEPT) if resource in own else (ADVICE, "tell the users")
            yield Finding("amount", severity, problem, "Jobs are placed by the new amount", fix, names)
