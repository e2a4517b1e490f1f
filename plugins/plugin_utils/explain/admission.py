"""What the server does at submission: hooks that we know, defaults, each queue's rules, and routing."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from ..errors import PbsError
from ..policies.fabrics.later import after_a_move
from ..policies.hook_code.all_rules import RulesInForce
from ..policies.installed import installed_rules
from ..request.access import Owner, access_verdicts
from ..request.job import Job
from ..request.names import is_reservation
from ..request.obstacles import Never, Obstacle, Refused, RefusedForNow
from ..request.resource_table import ResourceTable
from ..request.routing import COUNTING_LIMITS, Router
from ..request.spellings import Request
from ..request.text import count_indices
from ..scheduler_view import definitions
from ..state.model import State
from ..state.schema import Schema
from . import mpp
from .limits import Entities, Limits
from .options import check_options
from .qsub import Submission, from_arguments
from .spelling import Spelling


@dataclass(frozen=True)
class User:
    """`groups` has the primary one first, and is None where they are not known."""

    name: str
    host: str | None = None
    groups: list[str] | None = None

    @property
    def owner(self) -> Owner:
        return Owner(self.name, self.host, self.groups.__contains__ if self.groups else None)


@dataclass
class Admitted:
    job: Job
    entities: Entities
    warnings: list[str] = field(default_factory=list)
    # The only vnodes that it may have, if it names them.
    vnodes: set[str] | None = None
    # What keeps it in a routing queue.
    obstacle: Obstacle | None = None
    # What the fabrics' mover may make of it.
    later: list[Job] = field(default_factory=list)


@dataclass
class Admission:
    have: State
    schema: Schema
    user: User | None = None

    @cached_property
    def table(self) -> ResourceTable:
        table = ResourceTable(definitions(self.have.resources.values()))
        table.vnode_names = frozenset(name.lower() for name in self.have.vnodes)
        return table

    @cached_property
    def spelling(self) -> Spelling:
        return Spelling(self.have, self.schema, self.table)

    @cached_property
    def policies(self) -> RulesInForce:
        return installed_rules(self.have)

    @cached_property
    def limits(self) -> Limits:
        return Limits(self.have)

    def job_in(self, queue: str, resources: dict[str, str]) -> Job:
        job: Job = Router(self.have.attributes_of).job_in(Request(self.table, resources, queue), queue)
        return job

    def admit(self, given: Submission) -> Admitted:
        """Raises Refused."""
        if defaults := self.have.server.get("default_qsub_arguments"):
            given = from_arguments(defaults).beneath(given)
        given = replace(given, queue=given.queue or self.have.server.get("default_queue", ""))
        check_options(given.options, self.have)
        given = replace(given, resources=self.spelling.named(given.resources))
        warnings, vnodes = list(given.notes), None
        if mpp.is_translated(self.have):
            vnodes = mpp.named_vnodes(self.have, given.resources)
            given = given.with_resources(mpp.as_select(given.resources))
        elif unused := [name for name in mpp.MPP_RESOURCES if name in given.resources]:
            warnings.append(f"{', '.join(unused)} choose no nodes, because the hook PBS_translate_mpp is not enabled")
        self.spelling.check(given.resources)
        if "nodes" in given.resources:
            ignored = self.table.host_part(given.resources).keys() - {"ncpus", "mem"}
            warnings += [f"-l {name} is ignored beside -l nodes" for name in sorted(ignored)]
        self._check_entry(given.queue)
        admitted = self._route(given)
        self._check_modes(admitted.job)
        return replace(admitted, warnings=warnings, vnodes=vnodes)

    def _check_entry(self, queue: str) -> None:
        server = self.have.server
        if not queue:
            raise Refused("The server has no default queue, so the job must name one.", "queue")
        if is_reservation(queue) and queue not in self.have.queues:
            raise PbsError(f"{queue} is the queue of a reservation. Submit the job, and ask about it with pbs_job.")
        if self.have.queues.get(queue, {}).get("from_route_only") == "True":
            raise Refused(f"Queue {queue} takes jobs only from a routing queue.", "queue")
        owner = self.user.owner if self.user else None
        for access_list, is_allowed in access_verdicts(owner, server, server):
            is_from_own_host = (
                access_list == "acl_hosts" and owner and owner.matches_host(server.get("server_host", ""))
            )
            if is_allowed is False and not is_from_own_host:
                raise Refused(f"The server's {access_list} do not let in {owner}.")

    def _route(self, given: Submission) -> Admitted:
        user, subjobs = self.user, count_indices(given.options.get("-J", ""))
        group = given.options.get("-W group_list") or (user.groups[0] if user and user.groups else None)
        project = given.options.get("-P") or given.options.get("-W project") or "_pbs_project_default"
        entities = Entities(user.name if user else None, group, project)

        copies = subjobs if subjobs and self.have.version.queues_subjobs_one_by_one else 1
        request, router = self._with_policies(given, subjobs), self.router_for(entities, copies, given.queue)
        job = router.admit(request, given.queue)
        if router.is_routing(given.queue) and self.have.queues[given.queue].get("started") == "True":
            try:
                path = router.paths(request, (given.queue,))[0]
            except RefusedForNow as refusal:
                job = router.job_in(request, refusal.waits_in)
                return Admitted(job, entities, obstacle=Never(f"It waits in the routing queue. {refusal}", "queue"))
            last = next((name for name in path if self.have.queues[name].get("started") != "True"), path[-1])
            job = router.job_in(request, last)
        later = after_a_move(self.policies.settings, request, job.queue, router)
        return Admitted(job, entities, later=[] if router.is_routing(job.queue) else list(later))

    def router_for(self, entities: Entities, copies: int, first_queue: str) -> Router:
        """One that knows the other jobs. The server's own limits count only in the queue of submission."""

        def check_counts(request: Request, job: Job) -> None:
            for holder in (job.queue, "") if job.queue == first_queue else (job.queue,):
                if any(key.partition(".")[0] in COUNTING_LIMITS for key in self.have.attributes_of(holder)):
                    self.have.require_workload()
                    if excess := self.limits.in_the_way_of_queueing(holder, job, entities, copies):
                        raise RefusedForNow(str(excess), "queue")

        return Router(self.have.attributes_of, check_counts)

    def _with_policies(self, given: Submission, subjobs: int) -> Request:
        policies, owner = self.policies, self.user.owner if self.user else None
        barred = []
        if policies.rules and given.queue in self.have.queues:
            for rules in policies.rules:
                for name, choices in rules.choices().items():
                    if given.resources.get(name, choices[0]) not in choices:
                        raise Refused(f"{name} is one of {', '.join(choices)}.", name, instead=choices)
            seen = policies.request_of(given.resources, given.queue, owner, subjobs)
            try:
                policies.submit(seen)
            except Refused as refusal:
                reason = f"The site's policy refuses it: {refusal}."
                raise Refused(reason, "queue" if refusal.instead else "fabric", instead=refusal.instead) from None
            given, barred = given.with_resources(seen.changes), seen.barred
        request = Request(self.table, given.resources, given.queue)
        request.owner, request.subjobs, request.barred = owner, subjobs, barred
        return request

    def _check_modes(self, job: Job) -> None:
        modes = [chunk.resources.get("aoe") for chunk in job.chunks]
        may_lack = self.have.version.allows_aoe_on_some_chunks
        if len(set(modes) - ({None} if may_lack else set())) > 1:
            first = next(mode for mode in modes if mode)
            odd = next(at for at, mode in enumerate(modes) if mode != first and (mode or not may_lack))
            raise Refused(
                "Invalid provisioning request: all chunks of a job must ask for the same aoe.", "aoe", odd, [first]
            )
