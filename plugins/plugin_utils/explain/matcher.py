"""The one request matcher: would PBS refuse a job, never run it, or run it on an idle machine?"""

from collections.abc import Collection
from dataclasses import dataclass, field

from ..hooks.names import PREFIX
from ..request.chunks import is_true
from ..state import catalog
from ..state.model import AVAILABLE, State, Values, is_waiting, items, table
from ..state.schema import Schema
from ..state.values import amount, is_amount, same
from .admission import Admission
from .diagnosis import why_no_vnode
from .job import Job, Never, Obstacle, Refused
from .machine import Machine
from .placement import Placement
from .qsub import Request


@dataclass
class Answer:
    job: Job | None = None
    obstacle: Obstacle | None = None
    # For each chunk, the vnodes that could serve it, and those of them that would need a reboot.
    vnodes: list[list[str]] = field(default_factory=list)
    reboots: list[list[str]] = field(default_factory=list)

    @property
    def verdict(self) -> str:
        return "runs" if not self.obstacle else "refused" if isinstance(self.obstacle, Refused) else "never"


class Matcher:
    def __init__(self, have: State, only: Collection[str] | None = None) -> None:
        self.have, self.schema = have, Schema(have)
        self.admission = Admission(have, self.schema)
        self.machine = Machine(have, self.schema, only)
        self._queued: dict[tuple[str, ...], Obstacle | None] = {}

    def answer(self, request: Request) -> Answer:
        try:
            job = self.admission.admit(request)
        except Refused as refusal:
            return Answer(obstacle=refusal)
        except ValueError as error:
            return Answer(obstacle=Refused(f"{error}."))
        answer = self.schedule(job)
        if not answer.obstacle and self.have.queues[job.queue].get("started") != "True":
            answer.obstacle = Never(f"Queue {job.queue} is not started.", "queue")
        return answer

    def schedule(self, job: Job) -> Answer:
        answer = Answer(job)
        if self.have.queues[job.queue].get("queue_type") == "Route":
            return answer
        placement = Placement(self.machine, job)
        for demand in placement.demands:
            answer.vnodes.append(demand.servers(job.arrangement != "vscatter"))
            answer.reboots.append(
                [name for name in answer.vnodes[-1] if self.machine.needs_reboot(name, demand.aoe)]
                if demand.aoe
                else []
            )
        try:
            self._check_pools(job)
            for at, demand in enumerate(placement.demands):
                if not answer.vnodes[at]:
                    raise why_no_vnode(self.machine, job, at, demand)
            placement.check()
        except Never as never:
            answer.obstacle = never
        return answer

    def stuck_jobs(self, jobs: dict[str, Values], unless: "Matcher | None" = None) -> dict[str, list[str]]:
        """The waiting jobs that can never run, by reason, without those that cannot on the other complex either."""
        stuck: dict[str, list[str]] = {}
        for name, job in jobs.items():
            if is_waiting(job) and (obstacle := self._why_stuck(job)) and not (unless and unless._why_stuck(job)):
                stuck.setdefault(str(obstacle).rstrip("."), []).append(name)
        return stuck

    def _why_stuck(self, job: Values) -> Obstacle | None:
        """Why a job that is in a queue already can never run there. Its schedselect has its defaults."""
        select = job.get("schedselect") or job.get("Resource_List.select", "1")
        key = (job.get("queue", ""), select, job.get("Resource_List.place", "free"))
        if key not in self._queued and key[0] in self.have.queues:
            try:
                chunks = self.admission.spelling.select_chunks(select, trusted=True)
                self._queued[key] = self.schedule(
                    Job(key[0], chunks, chunks, key[2], self.admission.sums(chunks))
                ).obstacle
            except Obstacle as obstacle:
                self._queued[key] = obstacle
        return self._queued.get(key)

    def why_defaults_fail(self, queue: str) -> Obstacle | None:
        """Why a job that asks for nothing, or for one bare chunk, can never run in this queue."""
        try:
            answers = (self.schedule(self.admission.in_queue(queue, given)) for given in ({}, {"select": "1"}))
            return next((answer.obstacle for answer in answers if answer.obstacle), None)
        except Obstacle as obstacle:
            return obstacle

    def _check_pools(self, job: Job) -> None:
        """What a queue or the server has to share among all jobs."""
        booleans = self._job_wide_booleans(job)
        for owner, values in ((f"Queue {job.queue}", self.have.queues[job.queue]), ("The server", self.have.server)):
            for name in booleans:
                if AVAILABLE + name not in values:
                    raise Never(
                        f"{owner} lacks {name}=True, which this PBS asks of it when a job has that outside a select.",
                        name,
                    )
            for name, has in table(values, "resources_available").items():
                kind, asked = self.machine.kind(name), job.totals.get(name)
                if asked is None or not self.machine.is_placed(name):
                    continue
                if (
                    amount(kind, asked) > amount(kind, has)
                    if is_amount(kind)
                    else not (asked in items(has) or same(kind, asked, has))
                ):
                    raise Never(f"{owner} has {name}={has}, and the job asks for {asked}.", name, instead=items(has))

    def _job_wide_booleans(self, job: Job) -> list[str]:
        """Those that the scheduler looks for on the queue and the server, where an unset one is False."""
        if self.have.version.matches_job_wide_booleans:
            return []
        machine = self.machine
        return [
            name
            for name, text in job.totals.items()
            if machine.kind(name) == "boolean" and is_true(text) and name not in machine.unset_is_infinite
            if machine.is_listed(name) or any(name in chunk.resources for chunk in job.chunks)
        ]

    def warnings(self, job: Job) -> list[str]:
        asked = dict.fromkeys(
            name for chunk in job.chunks for name in chunk.resources if name not in ("mpiprocs", "ompthreads")
        )
        ignored = [name for name in asked if not self.machine.is_placed(name)]
        found = job.warnings + [
            f"The scheduler ignores {name}, which is not on sched_config's resources line: the job may run anywhere"
            for name in ignored
        ]
        found += (
            ["Scheduling is off, so no job starts for now"] if self.have.server.get("scheduling") == "False" else []
        )
        return found + (
            ["sched_config is not in the snapshot, so every resource is taken to count"]
            if not self.have.sched_configs
            else []
        )

    def not_modelled(self, job: Job | None) -> list[str]:
        """What this complex has that may bear on the job, and that the answer leaves out."""
        have, events = self.have, {"queuejob", "runjob", "execjob_begin"}
        hooks = [
            name
            for name, hook in have.hooks.items()
            if hook.enabled and events & set(hook.events) and not name.startswith(PREFIX)
        ]
        values = have.server | (have.queues[job.queue] if job else {})
        attributes = {key.partition(".")[0] for key in values}
        restricted = [name for rules in self.admission.policies.rules for name in rules.judged_by_user()]
        found = {
            "site hooks": hooks,
            "limits": sorted(attributes & (catalog.OLD_LIMITS | catalog.NEW_LIMITS | {"queued_jobs_threshold"})),
            "access lists": [key for key, text in values.items() if key.startswith("acl_") and text == "True"],
            "reservations": list(have.reservations)[:10],
            "scheduler partitions": [values["partition"]] if "partition" in values else [],
            "dynamic resources": [
                each.value.partition(" ")[0] for each in have.sched_config.settings.get("server_dyn_res", [])
            ],
            "who may ask for": [name for name in restricted if job and name in job.totals],
        }
        return [f"{what}: {', '.join(names)}" for what, names in found.items() if names] + [
            "other jobs, job priorities and dedicated time"
        ]
