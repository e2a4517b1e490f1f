"""The one request matcher: would PBS refuse a job, never run it, or run it on an idle machine?"""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

from ..hooks.names import MPP_HOOK, PREFIX
from ..request.fit import check_pools
from ..request.job import Chunk, Job
from ..request.obstacles import Never, Obstacle, Refused
from ..request.text import is_true, parse_select
from ..state import catalog
from ..state.model import AVAILABLE, State, Values, is_waiting
from ..state.schema import Schema
from .admission import Admission, Admitted, User
from .diagnosis import why_no_vnode
from .machine import Machine, is_in_service
from .placement import Placement
from .qsub import Submission

_LISTED = "Resource_List."


@dataclass
class Answer:
    job: Job | None = None
    obstacle: Obstacle | None = None
    # For each chunk, the vnodes that could serve it, and those of them that would need a reboot.
    vnodes: list[list[str]] = field(default_factory=list)
    reboots: list[list[str]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def verdict(self) -> str:
        if not self.obstacle:
            return "runs"
        return "refused" if isinstance(self.obstacle, Refused) else "never"


class Matcher:
    """With `only`, the other vnodes are left out."""

    def __init__(self, have: State, only: Collection[str] | None = None, user: User | None = None) -> None:
        self.have, self.schema = have, Schema(have)
        self.admission = Admission(have, self.schema, user)
        self._names = [name for name in have.vnodes if only is None or name in only]
        self.machine = Machine(have, self.schema, [name for name in self._names if is_in_service(have, name)])
        self._queued: dict[tuple[str, ...], Obstacle | None] = {}

    @cached_property
    def whole_machine(self) -> Machine:
        return Machine(self.have, self.schema, self._names)

    def answer(self, submission: Submission) -> Answer:
        try:
            admitted = self.admission.admit(submission)
        except Refused as refusal:
            return Answer(obstacle=refusal)
        answer = self._once_queued(admitted, admitted.job)
        if not answer.obstacle:
            return answer
        for job in admitted.later:
            if not (moved := self._once_queued(admitted, job)).obstacle:
                moved.warnings.append("It starts only after the fabrics' mover has taken it to another fabric")
                return moved
        return answer

    def _once_queued(self, admitted: Admitted, job: Job) -> Answer:
        answer = (self if admitted.vnodes is None else Matcher(self.have, admitted.vnodes)).schedule(job)
        answer.obstacle, answer.warnings = admitted.obstacle or answer.obstacle, list(admitted.warnings)
        if not answer.obstacle and self.have.queues[job.queue].get("started") != "True":
            answer.obstacle = Never(f"Queue {job.queue} is not started.", "queue")
        if not answer.obstacle and self.have.scheds and not self.have.scheduler_of(job.queue):
            partition = self.have.queues[job.queue]["partition"]
            answer.obstacle = Never(
                f"Queue {job.queue} is in the partition {partition}, which no scheduler serves.", "queue"
            )
        excess = self.admission.limits.in_the_way_of_running(job, admitted.entities, is_idle=True)
        if not answer.obstacle and excess:
            answer.obstacle = Never(str(excess), excess.limit.resource or "queue", instead=[excess.most])
        return answer

    def schedule(self, job: Job) -> Answer:
        answer = Answer(job)
        if self.have.queues.get(job.queue, {}).get("queue_type") == "Route":
            return answer
        placement = Placement(self.machine, job)
        answer.vnodes = [placement.servers(at) for at in range(len(job.chunks))]
        answer.reboots = [
            [name for name in names if self.machine.needs_reboot(name, chunk.resources.get("aoe"))]
            for chunk, names in zip(job.chunks, answer.vnodes, strict=True)
        ]
        try:
            self._check_pools(job)
            for at, chunk in enumerate(job.chunks):
                if chunk.count and not answer.vnodes[at]:
                    raise why_no_vnode(placement, at, self.whole_machine)
            placement.check()
        except Never as never:
            answer.obstacle = never
        return answer

    def can_run(self, job: Job, machine: Machine | None = None) -> bool:
        """As `schedule`, but quick, since it does not find out why not."""
        return self.has_pools_for(job) and Placement(machine or self.machine, job).fits()

    def has_pools_for(self, job: Job) -> bool:
        try:
            self._check_pools(job)
        except Never:
            return False
        return True

    def queued_job(self, values: Values) -> Job:
        """One that is in a queue already. Its schedselect has its defaults."""
        table = self.admission.table
        resources = {key[len(_LISTED) :]: text for key, text in values.items() if key.startswith(_LISTED)}
        chunks = [
            Chunk(count, {table.spelled(name): text.strip("'\"") for name, text in pairs})
            for count, pairs in parse_select(values.get("schedselect") or resources.get("select") or "1")
        ]
        return Job(table, values.get("queue", ""), chunks, {}, resources)

    def stuck_jobs(self, jobs: dict[str, Values], unless: "Matcher | None" = None) -> dict[str, list[str]]:
        """The waiting jobs that can never run, by reason, without those that cannot on the other complex either."""
        stuck: dict[str, list[str]] = {}
        for name, job in jobs.items():
            if is_waiting(job) and (obstacle := self._why_stuck(job)) and not (unless and unless._why_stuck(job)):
                stuck.setdefault(str(obstacle).rstrip("."), []).append(name)
        return stuck

    def _why_stuck(self, values: Values) -> Obstacle | None:
        select = values.get("schedselect") or values.get("Resource_List.select", "1")
        key = (values.get("queue", ""), select, values.get("Resource_List.place", "free"))
        if key not in self._queued and key[0] in self.have.queues:
            job = self.queued_job({"queue": key[0], "schedselect": select, "Resource_List.place": key[2]})
            self._queued[key] = self._unknown_resource(job) or (
                None if self.can_run(job) else self.schedule(job).obstacle
            )
        return self._queued.get(key)

    def _unknown_resource(self, job: Job) -> Obstacle | None:
        unknown = [name for chunk in job.chunks for name in chunk.resources if not self.schema.find(name)]
        return Never(f"Unknown resource: {unknown[0]}.", unknown[0]) if unknown else None

    def why_defaults_fail(self, queue: str) -> Obstacle | None:
        """Why a job that asks for nothing, or for one bare chunk, can never run in this queue."""
        try:
            jobs = [self.admission.job_in(queue, given) for given in ({}, {"select": "1"})]
        except Obstacle as obstacle:
            return obstacle
        obstacles = (self._unknown_resource(job) or self.schedule(job).obstacle for job in jobs)
        return next(filter(None, obstacles), None)

    def _check_pools(self, job: Job) -> None:
        queue, server = self.have.queues.get(job.queue, {}), self.have.server
        for name in self._job_wide_booleans(job):
            for holder, values in ((f"Queue {job.queue}", queue), ("The server", server)):
                if AVAILABLE + name not in values:
                    reason = (
                        f"{holder} lacks {name}=True, which this PBS asks of it when a job has that outside a select."
                    )
                    raise Never(reason, name)
        if job.queue in self._queues_with_pools:
            check_pools(job, self.machine.scheduler.kinds, queue, server)

    @cached_property
    def _queues_with_pools(self) -> set[str]:
        """Their own, or the server's."""
        queues, server = self.have.queues, self.have.server
        return {name for name, values in queues.items() if any(key.startswith(AVAILABLE) for key in values | server)}

    def _job_wide_booleans(self, job: Job) -> list[str]:
        """Those that the scheduler looks for on the queue and the server, where an unset one is False."""
        if self.have.version.matches_job_wide_booleans:
            return []
        machine = self.machine
        return [
            name
            for name, text in job.resources.items()
            if machine.kind(name) == "boolean" and is_true(text) and name not in machine.scheduler.endless
            if machine.is_listed(name) or any(name in chunk.resources for chunk in job.chunks)
        ]

    def warnings(self, job: Job) -> list[str]:
        asked = dict.fromkeys(name for chunk in job.chunks for name in chunk.resources)
        found = [
            f"The scheduler ignores {name}, which is not on sched_config's resources line: the job may run anywhere"
            for name in asked
            if name in self.machine.scheduler.described and not self.machine.is_placed(name)
        ]
        if self.have.server.get("scheduling") == "False":
            found.append("Scheduling is off, so no job starts for now")
        if not self.have.sched_configs:
            found.append("sched_config is not in the snapshot, so every resource is taken to count")
        return found

    def not_modelled(self, job: Job | None) -> list[str]:
        """What this complex has that may bear on the job, and that the answer leaves out."""
        have, events, user = self.have, {"queuejob", "runjob", "execjob_begin"}, self.admission.user
        hooks = [
            name
            for name, hook in have.hooks.items()
            if hook.enabled and events & set(hook.events) and not name.startswith((PREFIX, MPP_HOOK))
        ]
        values = have.server | (have.queues.get(job.queue, {}) if job else {})
        attributes = {key.partition(".")[0] for key in values}
        restricted = [name for rules in self.admission.policies.rules for name in rules.judged_by_user()]
        access_lists = [
            key
            for values in (have.server, *have.queues.values())
            for key, text in values.items()
            if key.startswith("acl_") and text == "True"
        ]
        unknown = ["acl_user_enable"] * (not user) + ["acl_host_enable"] * (not user or not user.host)
        unknown += ["acl_group_enable"] * (not user or not user.groups)
        found = {
            "site hooks": hooks,
            "limits": sorted(attributes & (catalog.OLD_LIMITS | catalog.NEW_LIMITS | {"queued_jobs_threshold"})),
            "access lists": [key for key in unknown if key in access_lists],
            "reservations": list(have.reservations)[:10],
            "dynamic resources": [
                each.value.partition(" ")[0] for each in have.sched_config.settings.get("server_dyn_res", [])
            ],
            "who may ask for": [name for name in restricted if job and name in job.resources],
        }
        return [f"{what}: {', '.join(names)}" for what, names in found.items() if names] + [
            "other jobs, job priorities and dedicated time"
        ]
