"""One job against one machine: the model in request/, with the vnodes' names."""

from functools import cached_property

from ..request.fit import Fit
from ..request.hosts import TIED_TO, Hosts
from ..request.job import Job
from ..request.obstacles import Never
from .machine import Machine, View, partition_of

# With no more kinds of host than this, the exact answer is as quick as a rough one.
_FEW_RUNS = 12


class Placement:
    def __init__(self, machine: Machine, job: Job) -> None:
        self.machine, self.job = machine, job
        self.queue = machine.have.queues.get(job.queue, {})
        self.fit = Fit(machine.scheduler, job, job.chunks, self.queue, machine.have.server)
        asked = {name for chunk in job.chunks for name in chunk.resources if name in machine.scheduler.kinds}
        self.resources = frozenset(asked.union(self.fit.keys))
        self.aoe = next((chunk.resources["aoe"] for chunk in job.chunks if "aoe" in chunk.resources), None)

    def _view_of(self, machine: Machine) -> View:
        partition = partition_of(self.queue)
        if not self.fit.keys and not self.resources.isdisjoint(("host", "vnode")):
            named = [chunk.resources.get("host") or chunk.resources.get("vnode", "") for chunk in self.job.chunks]
            if all(named):
                return machine.view_of_named(self.resources, partition, named)
        return machine.view(self.resources, partition, self.aoe)

    @cached_property
    def view(self) -> View:
        return self._view_of(self.machine)

    def check(self, hosts: Hosts | None = None) -> None:
        """Raises Never."""
        idle = self._view_of(self.machine.for_sets).exact if self.fit.keys else None
        self.fit.place(hosts or self.view.exact, self.fit.areas(idle, self.view.exact))

    def fits(self) -> bool:
        """As `check`. Most jobs are settled by a machine that is a little smaller, or a little larger."""
        if len(self.view.exact.runs) > _FEW_RUNS:
            if self._fits_on(self.view.at_least):
                return True
            if not self._fits_on(self.view.at_most):
                return False
        return self._fits_on(self.view.exact)

    def _fits_on(self, hosts: Hosts) -> bool:
        try:
            self.check(hosts)
        except Never:
            return False
        return True

    def servers(self, at: int, in_any_queue: bool = False) -> list[str]:
        """Every vnode that could serve a chunk, alone or with the rest of its host."""
        demand, ties = self.fit.demands[at], (self.fit.tie, self.fit.tie_of_sets if self.fit.keys else self.fit.tie)
        able: set[str] = set()
        known: dict[int, list[int]] = {}
        for names, host in zip(self.view.names, self.view.described, strict=True):
            if id(host) not in known:
                usable = [each for each, vnode in enumerate(host) if in_any_queue or vnode.get(TIED_TO, "") in ties]
                known[id(host)] = demand.servers(host, usable, self.job.arrangement != "vscatter")
            able.update(names[each] for each in known[id(host)])
        return [name for names in self.view.names for name in names if name in able]
