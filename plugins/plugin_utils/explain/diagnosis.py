"""Names the constraint that leaves a chunk with no vnode at all."""

import difflib

from ..ranges import fold_names
from ..state.model import items
from ..state.values import spell_amount
from .job import Job, Never
from .machine import Machine, is_in_service
from .placement import Demand, by_host

_MOST_LISTED = 8


def _folded(names: list[str]) -> str:
    text = fold_names(names)
    return text if len(text) < 200 else f"{text[:200]}... ({len(names)} vnodes)"


def why_no_vnode(machine: Machine, job: Job, at: int, demand: Demand) -> Never:
    elsewhere = Demand(machine, demand.chunk, demand.aoe, machine.names).servers(job.arrangement != "vscatter")
    asked = ":".join(f"{name}={text}" for name, text in demand.chunk.resources.items())
    if working := [name for name in elsewhere if is_in_service(machine.have, name)]:
        queues = sorted({machine.have.vnodes[name].get("queue", "") for name in working} - {""})
        tie = (
            f"are tied to queue {', '.join(queues)}"
            if queues
            else f"are not among the vnodes that queue {job.queue} is tied to"
        )
        return Never(f"Only {_folded(working)} could serve {asked}, and they {tie}.", "queue", at)
    found = _narrow(machine, job, at, demand)
    if elsewhere:
        states = sorted(
            {state for name in elsewhere for state in items(machine.have.vnodes[name].get("state"))} - {"free"}
        ) or ["unlicensed"]
        return Never(
            f"Only {_folded(elsewhere)} could serve {asked}, and they are {' or '.join(states)}.",
            found.resource,
            at,
            found.instead,
        )
    return found


def _narrow(machine: Machine, job: Job, at: int, demand: Demand) -> Never:
    """Apply the constraints one by one, defaults first, until no vnode is left."""
    names = demand.vnodes
    applied: list[str] = []
    if not names:
        return Never(f"No vnode that serves queue {job.queue} is in service.", "queue", at)

    def label(resource: str) -> str:
        own = resource in job.asked[at].resources
        return f"{resource}={demand.chunk.resources[resource]}" + ("" if own else " (a default of the queue or server)")

    def among() -> str:
        return f" with {' and '.join(applied)}" if applied else ""

    for resource in sorted(demand.values, key=lambda resource: resource in job.asked[at].resources):
        offering = machine.offering(resource, demand.values[resource])
        if offering.isdisjoint(names):
            present = set(names)
            others = [value for value, holders in machine.members(resource).items() if not holders.isdisjoint(present)]
            closest = difflib.get_close_matches(demand.values[resource].lower(), others[:2000], n=3, cutoff=0.5)
            listed = _folded(others) if resource in ("host", "vnode") else ", ".join(others[:_MOST_LISTED])
            return Never(
                f"No vnode{among()} has {label(resource)}" + (f"; they have {listed}." if others else "."),
                resource,
                at,
                closest,
            )
        names = [name for name in names if name in offering]
        applied.append(label(resource))
    if not (bootable := [name for name in names if name in demand.eligible]):
        running = sorted({machine.have.vnodes[name].get("current_aoe", "") for name in names} - {""})
        return Never(
            f"{_folded(names)} would need a reboot for aoe={demand.aoe}, but {machine.reboot_obstacle(names[0])}.",
            "aoe",
            at,
            running,
        )
    units = [[name] for name in bootable] if job.arrangement == "vscatter" else by_host(machine, bootable)
    for resource, need in demand.amounts.items():
        amounts = machine.amounts(resource)
        sizes = [sum(dict(amounts[name] for name in unit if name in amounts).values()) for unit in units]
        if max(sizes) < need and resource not in machine.unset_is_infinite:
            most = spell_amount(machine.kind(resource), max(sizes))
            unit = "vnode" if job.arrangement == "vscatter" else "host"
            return Never(
                f"No {unit}{among()} has {label(resource)}; the most is {most}.",
                resource,
                at,
                [most] if max(sizes) else [],
            )
        units = [unit for unit, size in zip(units, sizes, strict=True) if size >= need] or units
        applied.append(label(resource))
    return Never(f"No vnode has {' and '.join(applied)} together.", "", at)
