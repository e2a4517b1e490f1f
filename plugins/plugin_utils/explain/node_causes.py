"""Jobs that wait for nodes: those that other jobs or reservations have, or that are out of service."""

import bisect
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from functools import cached_property

from ..findings import some
from ..request.job import Job
from ..request.names import vnodes_in
from ..request.obstacles import Never
from ..request.text import number, parse_select
from ..state.model import AVAILABLE, Values, has_state, is_provisioning, is_stale, items
from .cause import Cause
from .diagnosis import folded
from .machine import Machine, is_in_service
from .many_jobs import ManyJobs
from .matcher import Matcher
from .placement import Placement
from .prime_time import shown, time_in
from .time_causes import end_if_started

_ASSIGNED = "resources_assigned."
_CONFIRMED = ("RESV_CONFIRMED", "RESV_DEGRADED", "RESV_IN_CONFLICT")
Amounts = dict[str, Counter[str]]


def amounts_in(assignments: Iterable[str]) -> Amounts:
    """By vnode, what these exec_vnode or resv_nodes hold."""
    found: Amounts = {}
    for assignment in assignments:
        for _, ((name, _), *pairs) in parse_select(assignment.replace("(", "").replace(")", "")):
            found.setdefault(name, Counter()).update({resource: number(text) or 0 for resource, text in pairs})
    return found


class NodeCauses:
    def __init__(self, matcher: Matcher, now: datetime) -> None:
        self.matcher, self.have, self.now = matcher, matcher.have, now
        self.reservations = {name.partition(".")[0]: values for name, values in self.have.reservations.items()}
        self._machines: dict[object, Machine] = {}
        self._verdicts: dict[Machine, dict[Job, bool]] = {}

    def expect(self, jobs: Iterable[Job]) -> None:
        """Makes `of` quick for these."""
        many = ManyJobs(jobs, self.matcher.machine.scheduler.kinds)
        machines = (self.matcher.machine, self._free, self._without_provisioning, self._without_reservations)
        self._verdicts = {machine: many.verdicts(machine) for machine in machines if machine}

    def of(self, job: Job) -> Iterator[Cause]:
        if job.queue in self.reservations:
            yield from self._in_reservation(job)
        elif not (self.matcher.has_pools_for(job) and self._fits(job, self.matcher.machine)):
            yield self._not_even_when_idle(job)
        elif not self._fits(job, self._free):
            yield self._not_now(job)
        elif (count := self._count_upcoming(job)) and not self._fits(job, self._beside_upcoming(count)):
            yield Cause("reservation", "upcoming", lambda: self._describe_upcoming(job, count))

    def _fits(self, job: Job, machine: Machine) -> bool:
        known = self._verdicts[machine].get(job) if machine in self._verdicts else None
        return Placement(machine, job).fits() if known is None else known

    def _machine(self, is_included: Callable[[Values], bool], vnodes: dict[str, Values] | None = None) -> Machine:
        """What is free of the vnodes in service, of which some may be given anew."""
        have = replace(self.have, vnodes=self.have.vnodes | vnodes) if vnodes else self.have
        names = [name for name in self.matcher.machine.names if is_included(have.vnodes[name])]
        return Machine(have, self.matcher.schema, names, is_now=True)

    @cached_property
    def _free(self) -> Machine:
        return self._machine(_is_free)

    def _not_even_when_idle(self, job: Job) -> Cause:
        if self.matcher.can_run(job, self._with_those_out):
            return Cause("nodes_offline", job.queue, lambda: self._describe_out_of_service(job))
        # Jobs that differ only in their amounts mostly have the same thing wrong.
        values = {pair for chunk in job.chunks for pair in chunk.resources.items() if number(pair[1]) is None}
        return Cause("never", (job.queue, frozenset(values)), lambda: (str(self.matcher.schedule(job).obstacle), ""))

    @cached_property
    def _with_those_out(self) -> Machine:
        """A stale vnode whose host has others was left behind by an upgrade, and does not return."""
        have, host = self.have, self.matcher.machine.host
        names = [name for name, vnode in have.vnodes.items() if not (is_stale(vnode) and host(name) in have.hosts)]
        return Machine(have, self.matcher.schema, names)

    def _servers(self, job: Job, machine: Machine) -> list[str]:
        placement = Placement(machine, job)
        return list(dict.fromkeys(name for at in range(len(job.chunks)) for name in placement.servers(at)))

    def _describe_out_of_service(self, job: Job) -> tuple[str, str]:
        alike: dict[str, list[str]] = {}
        for name in self._servers(job, self._with_those_out):
            if not is_in_service(self.have, name):
                vnode = self.have.vnodes[name]
                state = vnode["state"].replace("free", "unlicensed")
                alike.setdefault(state + (f" ({vnode['comment']})" if "comment" in vnode else ""), []).append(name)
        out = some([f"{folded(names)}: {state}" for state, names in alike.items()])
        return f"It needs nodes that are out of service. {out}.", "Return those nodes to service, or ask for less."

    def _not_now(self, job: Job) -> Cause:
        if self._without_provisioning and self._fits(job, self._without_provisioning):
            return Cause("nodes_provisioning", "", lambda: self._describe_provisioning(job))
        if self._without_reservations and self._fits(job, self._without_reservations):
            return Cause("reservation", "running", lambda: self._describe_reserved(job))
        return Cause("nodes_busy", job.queue, lambda: self._describe_busy(job))

    @cached_property
    def _without_provisioning(self) -> Machine | None:
        emptied = {name: _emptied(vnode) for name, vnode in self.have.vnodes.items() if is_provisioning(vnode)}
        return self._machine(_is_free, emptied) if emptied else None

    def _describe_provisioning(self, job: Job) -> tuple[str, str]:
        names = [name for name in self._servers(job, self.matcher.machine) if is_provisioning(self.have.vnodes[name])]
        return f"{folded(names)} could serve it, and are provisioning for another job.", "It waits for that job to end."

    @cached_property
    def _running_reservations(self) -> dict[str, Values]:
        return {name: each for name, each in self.reservations.items() if each.get("reserve_state") == "RESV_RUNNING"}

    @cached_property
    def _without_reservations(self) -> Machine | None:
        reserved = amounts_in(each.get("resv_nodes", "") for each in self._running_reservations.values())
        vnodes = {}
        for name in reserved.keys() & self.have.vnodes.keys():
            vnode = self.have.vnodes[name]
            is_whole = has_state(vnode, "resv-exclusive")
            vnodes[name] = (
                _emptied(vnode) if is_whole else _assigned_more(vnode, reserved[name], -1) | {"state": "free"}
            )
        return self._machine(_is_free, vnodes) if vnodes else None

    def _holding(self, job: Job, reservations: dict[str, Values]) -> dict[str, Values]:
        servers = set(self._servers(job, self.matcher.machine))
        return {
            name: each for name, each in reservations.items() if servers & set(vnodes_in(each.get("resv_nodes", "")))
        }

    def _describe_reserved(self, job: Job) -> tuple[str, str]:
        holding = self._holding(job, self._running_reservations)
        ends = some([f"{name} ends on {each.get('reserve_end')}" for name, each in holding.items()])
        return f"The nodes that it needs are reserved by {some(list(holding))}.", f"{ends}."

    def _describe_busy(self, job: Job) -> tuple[str, str]:
        try:
            Placement(self._free, job).check()
            shortage = ""
        except Never as never:
            shortage = f" {never}"
        vnodes = self.have.vnodes
        busy = [
            name
            for name in self._servers(job, self.matcher.machine)
            if "jobs" in vnodes[name] or not _is_free(vnodes[name])
        ]
        jobs = list(dict.fromkeys(each.partition("/")[0] for name in busy for each in items(vnodes[name].get("jobs"))))
        return (
            f"The nodes that could serve it are busy{f': {folded(busy)}' if busy else ''}.{shortage}",
            f"It can start when enough of the jobs there have ended{f': {some(jobs)}' if jobs else ''}.",
        )

    @cached_property
    def _upcoming(self) -> list[tuple[datetime, str]]:
        confirmed = (
            (name, each) for name, each in self.reservations.items() if each.get("reserve_state") in _CONFIRMED
        )
        return sorted((start, name) for name, each in confirmed if (start := time_in(each.get("reserve_start"))))

    def _count_upcoming(self, job: Job) -> int:
        """How many reservations would begin while it runs."""
        return bisect.bisect_left(self._upcoming, (end_if_started(job, self.now),)) if self._upcoming else 0

    def _beside_upcoming(self, count: int) -> Machine:
        if count not in self._machines:
            vnodes: dict[str, Values] = {}
            for reservation in (self.reservations[name] for _, name in self._upcoming[:count]):
                is_exclusive = "excl" in reservation.get("Resource_List.place", "")
                for name, amounts in amounts_in([reservation.get("resv_nodes", "")]).items():
                    if vnode := vnodes.get(name) or self.have.vnodes.get(name):
                        vnodes[name] = _assigned_more(vnode, amounts, 1) | {"jobs": "reserved"}
                        if is_exclusive or vnode.get("sharing", "").startswith(("default_excl", "force_excl")):
                            vnodes[name]["state"] = "resv-exclusive"
            self._machines[count] = self._machine(_is_free, vnodes)
        return self._machines[count]

    def _describe_upcoming(self, job: Job, count: int) -> tuple[str, str]:
        holding = self._holding(job, {name: self.reservations[name] for _, name in self._upcoming[:count]})
        start = min((start for start, name in self._upcoming if name in holding), default=self._upcoming[0][0])
        has = f"With walltime={job.resources['walltime']}" if "walltime" in job.resources else "With no walltime"
        reason = f"{has} it would still run at {shown(start)}, when its nodes are reserved by {some(list(holding))}."
        return reason, "Give it a walltime that ends before then, or wait until the reservation is over."

    def _in_reservation(self, job: Job) -> Iterator[Cause]:
        name, reservation = job.queue, self.reservations[job.queue]
        if name not in self._running_reservations:
            reason = f"It is in the reservation {name}, which has not begun."
            yield Cause.plain("reservation", name, reason, f"That begins on {reservation.get('reserve_start')}.")
        if "resv_nodes" not in reservation:
            return
        if not Placement(self._part_of(name, is_now=False), job).fits():
            reason = (
                f"It does not fit in what the reservation {name} has in service: {reservation['resv_nodes'][:200]}."
            )
            yield Cause.plain("never", name, reason, "Ask for less, or move it to another queue.")
        elif not Placement(self._part_of(name, is_now=True), job).fits():
            reason = f"Other jobs of the reservation {name} have its nodes."
            yield Cause.plain("nodes_busy", name, reason, "It can start when enough of them have ended.")

    def _part_of(self, reservation: str, is_now: bool) -> Machine:
        """The reserved vnodes, with only the amounts that were reserved."""
        if (reservation, is_now) not in self._machines:
            have, schema = self.have, self.matcher.schema
            running = (
                job for job in have.jobs.values() if (job.get("queue"), job.get("job_state")) == (reservation, "R")
            )
            used, vnodes = amounts_in(job.get("exec_vnode", "") for job in running), {}
            for name, amounts in amounts_in([self.reservations[reservation]["resv_nodes"]]).items():
                if name in have.vnodes and is_in_service(have, name):
                    vnode = _emptied(have.vnodes[name])
                    vnode = {
                        key: text for key, text in vnode.items() if key != "queue" and not schema.is_consumable(key)
                    }
                    vnode |= {AVAILABLE + resource: f"{amount:f}" for resource, amount in amounts.items()}
                    vnodes[name] = _assigned_more(vnode, used[name], 1) | {"jobs": "some"} if name in used else vnode
            self._machines[reservation, is_now] = Machine(replace(have, vnodes=vnodes), schema, vnodes, is_now)
        return self._machines[reservation, is_now]


def _is_free(vnode: Values) -> bool:
    if vnode.get("state", "free") != "free":
        return False
    jobs = {each.partition("/")[0] for each in items(vnode.get("jobs"))} if "max_running" in vnode else ()
    return len(jobs) < int(vnode.get("max_running", 1))


def _emptied(vnode: Values) -> Values:
    return {key: text for key, text in vnode.items() if key != "jobs" and not key.startswith(_ASSIGNED)} | {
        "state": "free"
    }


def _assigned_more(vnode: Values, amounts: Counter[str], sign: int) -> Values:
    sums = {name: (number(vnode.get(_ASSIGNED + name)) or 0) + sign * amount for name, amount in amounts.items()}
    return vnode | {_ASSIGNED + name: f"{max(0, total):f}" for name, total in sums.items()}
