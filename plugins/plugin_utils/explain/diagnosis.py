"""Names the constraint that leaves a chunk with no vnode at all."""

import difflib
from typing import Any

from ..ranges import fold_names
from ..request.hosts import TIED_TO
from ..request.job import spell_total
from ..request.obstacles import Never
from ..request.text import is_true, number
from ..state.model import AOE, items
from .machine import Machine, partition_of
from .placement import Placement

_MOST_LISTED = 8


def folded(names: list[str]) -> str:
    text = fold_names(names)
    return text if len(text) < 200 else f"{text[:200]}... ({len(names)} vnodes)"


def why_no_vnode(placement: Placement, at: int, whole: Machine) -> Never:
    """`whole` has the vnodes that are out of service too."""
    have, job = whole.have, placement.job
    asked = ":".join(f"{name}={text}" for name, text in job.chunks[at].resources.items())
    if working := placement.servers(at, in_any_queue=True):
        queues = sorted({have.vnodes[name].get("queue", "") for name in working} - {""})
        tie = f"are not among the vnodes that queue {job.queue} is tied to"
        if queues:
            tie = f"are tied to queue {', '.join(queues)}"
        return Never(f"Only {folded(working)} could serve {asked}, and they {tie}.", "queue", at)
    found = _Narrowing(placement, at).culprit()
    if out := Placement(whole, job).servers(at, in_any_queue=True):
        states = sorted({state for name in out for state in items(have.vnodes[name].get("state"))} - {"free"})
        reason = f"Only {folded(out)} could serve {asked}, and they are {' or '.join(states) or 'unlicensed'}."
        return Never(reason, found.resource, at, found.instead)
    return found


class _Narrowing:
    """Applies a chunk's constraints one by one, defaults first, until no vnode is left."""

    def __init__(self, placement: Placement, at: int) -> None:
        self.placement, self.machine, self.job, self.at = placement, placement.machine, placement.job, at
        self.demand, self.chunk = placement.fit.demands[at], placement.job.chunks[at].resources
        view = self.machine.view(placement.resources, partition_of(placement.queue), placement.aoe)
        # By name, a vnode's host and its position there.
        self.left: dict[str, tuple[list[dict[str, Any]], int]] = {
            name: (host, position)
            for names, host in zip(view.names, view.described, strict=True)
            for position, name in enumerate(names)
            if host[position].get(TIED_TO, "") == placement.fit.tie
        }
        self.applied: list[str] = []

    def _label(self, resource: str) -> str:
        is_own = resource in self.job.asked[self.at].resources
        return f"{resource}={self.chunk[resource]}" + ("" if is_own else " (a default of the queue or server)")

    @property
    def _among(self) -> str:
        return f" with {' and '.join(self.applied)}" if self.applied else ""

    def culprit(self) -> Never:
        if not self.left:
            return Never(f"No vnode that serves queue {self.job.queue} is in service.", "queue", self.at)
        names = [name for name, _ in self.demand.booleans + self.demand.values]
        for resource in sorted(names, key=lambda name: name in self.job.asked[self.at].resources):
            if never := self._narrow_by_value(resource):
                return never
        for resource, _ in self.demand.amounts:
            if never := self._narrow_by_amount(resource):
                return never
        return Never(f"No vnode has {' and '.join(self.applied)} together.", "", self.at)

    def _offered(self, name: str, resource: str) -> list[str]:
        host, position = self.left[name]
        if self.machine.kind(resource) == "boolean":
            return [str(host[position].get(resource, False))]
        return list(host[position].get(resource, ()))

    def _narrow_by_value(self, resource: str) -> Never | None:
        asked = self.chunk[resource].lower() if resource == "host" else self.chunk[resource]
        if self.machine.kind(resource) == "boolean":
            asked = str(is_true(asked))
        offering = [name for name in self.left if asked in self._offered(name, resource)]
        if offering or resource in self.demand.endless:
            self.left = {name: self.left[name] for name in offering} or self.left
            self.applied.append(self._label(resource))
            return None
        vnodes = self.machine.have.vnodes
        if resource == "aoe" and (listing := [name for name in self.left if asked in items(vnodes[name].get(AOE))]):
            running = sorted({vnodes[name].get("current_aoe", "") for name in listing} - {""})
            obstacle = self.machine.reboot_obstacle(listing[0])
            return Never(
                f"{folded(listing)} would need a reboot for aoe={asked}, but {obstacle}.", "aoe", self.at, running
            )
        others = list(dict.fromkeys(value for name in self.left for value in self._offered(name, resource)))
        listed = folded(others) if resource in ("host", "vnode") else ", ".join(others[:_MOST_LISTED])
        reason = f"No vnode{self._among} has {self._label(resource)}" + (f"; they have {listed}." if others else ".")
        return Never(reason, resource, self.at, difflib.get_close_matches(asked.lower(), others[:2000], 3, 0.5))

    def _narrow_by_amount(self, resource: str) -> Never | None:
        is_by_vnode = self.job.arrangement == "vscatter"
        units: dict[str, dict[int, float]] = {}
        for name, (host, position) in self.left.items():
            holder, has = self.demand.left(host, position, resource, {})
            units.setdefault(name if is_by_vnode else self.machine.host(name), {})[holder] = has
        sizes = {unit: sum(amounts.values()) for unit, amounts in units.items()}
        need, largest = number(self.chunk[resource]) or 0, max(sizes.values())
        if largest < need:
            most, unit = spell_total(self.machine.kind(resource), largest), "vnode" if is_by_vnode else "host"
            reason = f"No {unit}{self._among} has {self._label(resource)}; the most is {most}."
            return Never(reason, resource, self.at, [most] if largest else [])
        self.left = {
            name: place
            for name, place in self.left.items()
            if sizes[name if is_by_vnode else self.machine.host(name)] >= need
        }
        self.applied.append(self._label(resource))
        return None
