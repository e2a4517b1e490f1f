"""Places a job's chunks on an idle machine, first fit and without going back, as PBS does."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from ..state.model import items
from ..state.values import is_amount
from .job import Chunk, Job, Never
from .machine import Machine

INFINITE = float("inf")
Taken = Counter[tuple[str, str]]


@dataclass
class Demand:
    """One chunk against one machine."""

    machine: Machine
    chunk: Chunk
    aoe: str | None
    vnodes: list[str]

    def __post_init__(self) -> None:
        self.values, self.amounts = self.machine.demands(self.chunk.resources)

    @cached_property
    def eligible(self) -> set[str]:
        """Those with the right values that run the aoe or can be rebooted into it."""
        machine = self.machine
        names = set(self.vnodes).intersection(*(machine.offering(name, text) for name, text in self.values.items()))
        return (
            {name for name in names if not machine.needs_reboot(name, self.aoe) or not machine.reboot_obstacle(name)}
            if self.aoe
            else names
        )

    def _left(self, name: str, resource: str, taken: Taken) -> tuple[str, float]:
        owner, has = self.machine.amounts(resource).get(name) or (
            name,
            INFINITE if resource in self.machine.unset_is_infinite else 0,
        )
        return owner, has - taken.get((owner, resource), 0)

    def room(self, name: str, taken: Taken) -> float:
        lefts = ((self._left(name, resource, taken)[1], need) for resource, need in self.amounts.items() if need)
        return min((left if left == INFINITE else left // need for left, need in lefts), default=INFINITE)

    def take(self, name: str, times: int, taken: Taken) -> None:
        for resource, need in self.amounts.items():
            taken[self._left(name, resource, taken)[0], resource] += need * times  # type: ignore[assignment]

    def take_across(self, names: list[str], taken: Taken) -> bool:
        """One chunk from several vnodes of a host. PBS does that only where no single vnode is large enough."""
        if len(names) < 2 or any(self.room(name, Counter()) >= 1 for name in names):
            return False
        trial: Taken = Counter(
            {
                key: taken[key]
                for name in names
                for resource in self.amounts
                if (key := (self._left(name, resource, taken)[0], resource)) in taken
            }
        )
        for resource, need in self.amounts.items():
            for name in names:
                owner, left = self._left(name, resource, trial)
                part = max(0, min(need, left))
                trial[owner, resource] += part  # type: ignore[assignment]
                need -= part
            if need > 0:
                return False
        for key, total in trial.items():
            taken[key] = total
        return True

    def servers(self, may_span: bool) -> list[str]:
        """Every vnode that could serve this chunk, alone or with the rest of its host."""
        eligible = [name for name in self.vnodes if name in self.eligible]
        nothing: Taken = Counter()
        able = {name for name in eligible if self.room(name, nothing) >= 1}
        if may_span and self.machine.has_split_hosts:
            for names in by_host(self.machine, eligible):
                able.update(names if self.take_across(names, Counter()) else ())
        return [name for name in eligible if name in able]


def by_host(machine: Machine, names: Iterable[str]) -> list[list[str]]:
    hosts: dict[str, list[str]] = {}
    for name in names:
        hosts.setdefault(machine.host(name), []).append(name)
    return list(hosts.values())


class Placement:
    def __init__(self, machine: Machine, job: Job) -> None:
        self.machine, self.job = machine, job
        self.vnodes = machine.serving(job.queue)
        aoe = next((chunk.resources["aoe"].strip("'\"") for chunk in job.chunks if "aoe" in chunk.resources), None)
        aoe = aoe if machine.is_placed("aoe") else None
        if aoe and machine.avoids_provisioning:
            self.vnodes = sorted(self.vnodes, key=lambda name: machine.needs_reboot(name, aoe))
        self.keys, self.grouped = self._grouping()
        usable = self.vnodes if self.grouped is self.vnodes else self.grouped + self.vnodes
        self.demands = [
            Demand(machine, chunk, aoe if "aoe" in chunk.resources or job.arrangement == "pack" else None, usable)
            for chunk in job.chunks
        ]

    def check(self) -> None:
        """Raises Never, with the number of the first chunk that finds no room."""
        sets = self._placement_sets()
        large_enough = [names for names in sets if self._might_fit(names)]
        if sets and not large_enough and self.machine.have.sched.get("do_not_span_psets") == "True":
            raise Never("The job does not fit in the largest placement set, and do_not_span_psets is set.", "count")
        missing: list[int] = []
        for names in large_enough or [self.vnodes]:
            missing = self._place(names)
            if not any(missing):
                return
        chunk = next(at for at, count in enumerate(missing) if count)
        where = {"pack": "on one host", "scatter": "on hosts of their own", "vscatter": "on vnodes of their own"}.get(
            self.job.arrangement, "at once"
        )
        within = " within one placement set" if large_enough else ""
        count = self.job.chunks[chunk].count
        raise Never(
            f"Only {count - missing[chunk]} of the {count} chunks {self.job.chunks[chunk]} fit {where}{within}"
            + (", once PBS has placed the others in their order." if len(self.demands) > 1 else "."),
            "count",
            chunk,
            [str(count - missing[chunk])],
        )

    def _grouping(self) -> tuple[list[str], list[str]]:
        """The resources that make the placement sets, and the vnodes that they are made of."""
        have, queue = self.machine.have, self.job.queue
        if self.job.group:
            return [self.job.group], self.vnodes
        if have.server.get("node_group_enable") != "True":
            return [], self.vnodes
        if own_keys := items(have.queues[queue].get("node_group_key")):
            return own_keys, self.vnodes
        keys = items(have.server.get("node_group_key"))
        if keys and queue in self.machine.tied_queues and not have.version.groups_a_queues_own_vnodes:
            return keys, self.machine.serving("")
        return keys, self.vnodes

    def _placement_sets(self) -> list[list[str]]:
        have = self.machine.have
        sets: list[list[str]] = []
        for key in self.keys:
            name = self.machine.schema.resource(key).name
            offers = self.machine.members(name)
            memberships: dict[str, list[str]] = {}
            for value, names in offers.items():
                for vnode in names:
                    memberships.setdefault(vnode, []).append(value)
            by_value: dict[str | None, list[str]] = {}
            for vnode in self.grouped:
                for value in memberships.get(vnode) or (
                    [] if have.sched.get("only_explicit_psets") == "True" else [""]
                ):
                    by_value.setdefault(value, []).append(vnode)
            sets += by_value.values()
        return sets

    def _might_fit(self, names: list[str]) -> bool:
        """The scheduler's rough test of a placement set, by its sums."""
        machine, present = self.machine, set(names)
        if self.job.arrangement in ("scatter", "vscatter") and len(names) < sum(
            chunk.count for chunk in self.job.chunks
        ):
            return False
        needs: dict[str, float] = {}
        for demand in self.demands:
            if any(present.isdisjoint(machine.offering(name, text)) for name, text in demand.values.items()):
                return False
            for name, need in demand.amounts.items():
                counted = is_amount(machine.kind(name)) and name in self.job.totals
                needs[name] = (
                    needs.get(name, 0) + need * demand.chunk.count if counted else max(needs.get(name, 0), need)
                )
        return all(
            name in machine.unset_is_infinite
            or need
            <= sum(dict(machine.amounts(name)[each] for each in names if each in machine.amounts(name)).values())
            for name, need in needs.items()
        )

    def _place(self, names: list[str]) -> list[int]:
        """How many of each chunk find no room."""
        wanted = [chunk.count for chunk in self.job.chunks]
        if sum(wanted) > 1:
            names = [
                name
                for name in names
                if self.machine.have.vnodes[name].get("no_multinode_jobs") != "True" or self.job.arrangement == "pack"
            ]
        if self.job.arrangement == "pack":
            return min(
                (self._fill(host, list(wanted)) for host in by_host(self.machine, names)), key=sum, default=wanted
            )
        if not self.machine.has_split_hosts:
            return self._fill(names, wanted, spans=False)
        for host in by_host(self.machine, names):
            if not any(self._fill(host, wanted)):
                break
        return wanted

    def _fill(self, names: list[str], wanted: list[int], spans: bool = True) -> list[int]:
        """Place what fits of `wanted` on these vnodes. With `spans` they are one host's."""
        arrangement = self.job.arrangement
        apart = arrangement in ("scatter", "vscatter")
        taken: Taken = Counter()
        used: set[str] = set()
        for at, demand in enumerate(self.demands):
            before = wanted[at]
            eligible = [name for name in names if name in demand.eligible and name not in used] if before else []
            for name in eligible:
                times = int(min(wanted[at], demand.room(name, taken), 1 if apart else INFINITE))
                if times > 0:
                    demand.take(name, times, taken)
                    wanted[at] -= times
                    used.update([name] if apart else [])
                if not wanted[at] or (times > 0 and spans and arrangement == "scatter"):
                    break
            while (
                spans
                and wanted[at]
                and arrangement != "vscatter"
                and not (apart and wanted[at] < before)
                and demand.take_across(eligible, taken)
            ):
                wanted[at] -= 1
            if spans and arrangement == "scatter" and wanted[at] < before:
                break
        return wanted
