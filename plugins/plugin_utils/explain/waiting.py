"""Why a job that is in a queue is not running now."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from ..findings import some
from ..read import layout
from ..request.access import Owner
from ..request.alteration import given_resources
from ..request.job import Job, defaults_in, spell_total
from ..request.obstacles import Refused
from ..request.spellings import Request
from ..request.text import number
from ..state.model import UNREADABLE, Values, items, table
from .cause import Cause
from .limits import RUNNING, Entities, Excess, Usage, subjobs_in
from .machine import partition_of
from .matcher import Matcher
from .node_causes import NodeCauses
from .prime_time import Calendar
from .time_causes import TimeCauses

_NOT_WAITING = {
    "R": ("running", "It is running."),
    "E": ("finished", "It is ending."),
    "F": ("finished", "It has finished."),
    "X": ("finished", "It has finished."),
    "M": ("finished", "It was moved to another server."),
    "T": ("routing", "It is on its way to another server."),
}
_HOLDERS = {"u": "its owner", "o": "an operator", "s": "a manager or PBS itself", "p": "a bad password"}
# A substate.
_PROVISIONING = "71"
_AWAITED = {"after": "start", "afterok": "end well", "afternotok": "fail", "afterany": "end"}


def is_pending(job: Values) -> bool:
    """Whether it, or some of its array, is still to start or to be resumed."""
    if job.get("job_state") == "B":
        return "array_state_count" not in job or subjobs_in(job, "Queued") > 0
    return job.get("job_state") in ("Q", "H", "W", "T", "S", "U") or job.get("substate") == _PROVISIONING


@dataclass
class Group:
    cause: Cause
    jobs: list[str] = field(default_factory=list)


class Waiting:
    def __init__(self, matcher: Matcher) -> None:
        self.matcher, self.have, self.limits = matcher, matcher.have, matcher.admission.limits
        self.nodes = NodeCauses(matcher, self.have.now)
        self.times = {name: TimeCauses(Calendar(self.have, name)) for name in ("default", *self.have.scheds)}
        self._jobs: dict[str, Job] = {}
        self._by_queue: dict[str, list[Cause]] = {}
        self._pools: dict[str, dict[str, float]] = {}

    def groups(self) -> list[Group]:
        """All jobs that wait, by their first cause. The largest group is first."""
        found: dict[tuple[str, object], Group] = {}
        pending = {name: values for name, values in self.have.jobs.items() if is_pending(values)}
        self._jobs = {
            name: self.matcher.queued_job(values) for name, values in pending.items() if values.get("job_state") == "Q"
        }
        self.nodes.expect(self._jobs.values())
        for name, values in pending.items():
            cause = next(self.causes(name, values))
            found.setdefault((cause.kind, cause.subject), Group(cause)).jobs.append(name)
        return sorted(found.values(), key=lambda group: -len(group.jobs))

    def causes(self, name: str, values: Values) -> Iterator[Cause]:
        """At least one, in the order in which they must be dealt with."""
        is_found = False
        for cause in self._known_causes(name, values):
            is_found = True
            yield cause
        if not is_found:
            yield self._left_to_the_scheduler(values)

    def _known_causes(self, name: str, values: Values) -> Iterator[Cause]:
        state, queue = values.get("job_state", ""), values.get("queue", "")
        if values.get("substate") == _PROVISIONING:
            yield Cause.plain(
                "nodes_provisioning", "own", "Its nodes are provisioning for it.", "It starts when they are ready."
            )
            return
        if state in _NOT_WAITING or (state == "B" and not is_pending(values)):
            kind, reason = _NOT_WAITING.get(state, _NOT_WAITING["R"])
            yield Cause.plain(kind, "", reason, "")
            return
        yield from self._of_its_own(name, values)
        yield from self._of_its_queue(queue)
        if UNREADABLE in values:
            reason = "It has text that looks like attributes, so its request cannot be read."
            yield Cause.plain("unknown", "unreadable", reason, f"See qstat -f {name}.")
        elif self.have.queues.get(queue, {}).get("queue_type") == "Route":
            yield from self._in_routing_queue(values)
        elif state not in ("S", "U"):
            job = self._jobs.get(name) or self.matcher.queued_job(values)
            yield from self._of_limits(job, values)
            if sched := self.have.scheduler_of(queue):
                yield from self.times[sched].of(job)
            yield from self.nodes.of(job)
            yield from self._of_pools(job)

    def _of_its_own(self, name: str, job: Values) -> Iterator[Cause]:
        state, holds = job.get("job_state"), job.get("Hold_Types", "u" if job.get("job_state") == "H" else "n")
        if state in ("S", "U"):
            remedy = f"The scheduler resumes a preempted job once its nodes are free; else run: qsig -s resume {name}"
            yield Cause.plain("suspended", "", "It is suspended.", remedy)
        if holds == "n" and state != "W":
            return
        awaited = self._awaited(job.get("depend", "")) if "s" in holds else []
        if others := holds.replace("n", "").replace("s" if awaited else "n", ""):
            who = " and ".join(_HOLDERS.get(kind, kind) for kind in others)
            yield Cause.plain("hold", others, f"It is held by {who}.", f"qrls -h {others} {name}")
        if awaited:
            remedy = f"It goes on when that has happened. To go on without: qrls -h s {name}"
            yield Cause.plain("dependency", "", f"It waits for {'; '.join(awaited)}.", remedy)
        if "Execution_Time" in job and state == "W":
            reason = f"It is not to start before {job['Execution_Time']}."
            yield Cause.plain("start_time", "", reason, f"qalter -a $(date +%Y%m%d%H%M) {name}")

    def _awaited(self, depend: str) -> list[str]:
        found = []
        for kind, *others in (re.split(r"(?<!\\):", each) for each in items(depend)):
            names = [each.partition("@")[0] for each in others if not each.isdecimal()]
            states = [f"{each} ({self.have.jobs.get(each, {}).get('job_state', 'gone')})" for each in names]
            if kind in _AWAITED:
                found.append(f"{some(states)} to {_AWAITED[kind]}")
            elif kind == "on":
                found.append(f"{others[0]} other job(s) that name it with depend=before")
            elif kind == "runone":
                found.append(f"{some(states)}, of which only one may run")
        return found

    def _of_its_queue(self, name: str) -> list[Cause]:
        if name not in self._by_queue:
            self._by_queue[name] = list(self._queue_and_scheduler(name))
        return self._by_queue[name]

    def _queue_and_scheduler(self, name: str) -> Iterator[Cause]:
        have, queue = self.have, self.have.queues.get(name, {})
        if queue and queue.get("started") != "True":
            yield Cause.plain(
                "queue_stopped", name, f"Queue {name} is not started.", f"qmgr -c 'set queue {name} started = true'"
            )
        if queue.get("queue_type") == "Route":
            return
        partition, sched = partition_of(queue), have.scheduler_of(name)
        if not sched:
            reason = f"Queue {name} is in the partition {partition}, which no scheduler serves."
            yield Cause.plain(
                "no_scheduler",
                partition,
                reason,
                f"Give a scheduler that partition, or: qmgr -c 'unset queue {name} partition'",
            )
            return
        sched = "" if sched == "default" else sched
        target, values = (f"sched {sched}", have.scheds[sched]) if sched else ("server", have.sched | have.server)
        if values.get("scheduling") == "False":
            yield Cause.plain(
                "scheduling_off", target, "Scheduling is off.", f"qmgr -c 'set {target} scheduling = true'"
            )
        if values.get("state") == "down" or (not sched and layout.SCHEDULER_STOPPED in have.files):
            remedy = "Start it: $PBS_EXEC/sbin/pbs_sched" + (f" -I {sched}" if sched else "")
            yield Cause.plain("no_scheduler", target, "The scheduler is not running.", remedy)

    def _in_routing_queue(self, values: Values) -> Iterator[Cause]:
        admission, queue = self.matcher.admission, values["queue"]
        defaults = defaults_in(self.have.queues[queue], self.have.server)
        try:
            request = Request(
                admission.table, given_resources(admission.table, table(values, "Resource_List"), defaults), queue
            )
            name, _, host = values.get("Job_Owner", "").partition("@")
            request.owner = Owner(name, host)
            admission.router_for(Entities.of(values), 1, first_queue="").paths(request, (queue,))
        except Refused as refusal:
            yield Cause.plain("routing", queue, str(refusal), "It is routed once one of them is enabled, or has room.")
            return
        if values.get("job_state") == "Q" and self.have.queues[queue].get("started") == "True":
            seconds = self.have.queues[queue].get("route_retry_time", "30")
            yield Cause.plain(
                "routing", queue, f"It is in the routing queue {queue}.", f"PBS tries again within {seconds} s."
            )

    def _of_limits(self, job: Job, values: Values) -> Iterator[Cause]:
        if excess := self.limits.in_the_way_of_running(job, Entities.of(values)):
            subject = (excess.limit.queue, excess.limit.key, excess.entity, excess.is_lasting)
            yield Cause("run_limit", subject, lambda: _describe_excess(excess))
        if (most := values.get("max_run_subjobs")) and subjobs_in(values, "Running") >= int(most):
            reason = f"The array may run {most} job(s) at a time, and does."
            yield Cause.plain("run_limit", "array", reason, "Raise it with qalter -W max_run_subjobs=N.")

    def _of_pools(self, job: Job) -> Iterator[Cause]:
        for queue in (job.queue, ""):
            for name, size in self._pools_of(queue).items():
                asked = number(job.total(name)) or 0
                usage = self.limits.usage(queue, RUNNING, name, "o").get("PBS_ALL", Usage())
                if asked and size - usage.total < asked <= size:
                    has, used = (spell_total(job.table.type_of(name), each) for each in (size, usage.total))
                    holder = f"Queue {queue}" if queue else "The server"
                    reason = f"{holder} has {name}={has}, running jobs have {used}, and it asks for {job.total(name)}."
                    yield Cause.plain(
                        "shared_resource", (queue, name), reason, f"One of these must end: {some(usage.jobs)}."
                    )

    def _pools_of(self, queue: str) -> dict[str, float]:
        """What a queue or the server shares among its running jobs."""
        if queue not in self._pools:
            matcher, offered = self.matcher, table(self.have.attributes_of(queue), "resources_available")
            self._pools[queue] = {
                name: size
                for name, text in offered.items()
                if (size := number(text))
                and matcher.admission.table.is_summed(name)
                and matcher.machine.is_placed(name)
            }
        return self._pools[queue]

    @cached_property
    def _dynamic_resources(self) -> list[str]:
        return [each.value.partition(" ")[0] for each in self.have.sched_config.settings.get("server_dyn_res", [])]

    def _left_to_the_scheduler(self, job: Values) -> Cause:
        for name in self._dynamic_resources:
            if f"Resource_List.{name}" in job:
                reason = (
                    f"Its nodes are free. It asks for {name}, of which a script tells the scheduler how much there is."
                )
                return Cause.plain(
                    "shared_resource", name, reason, "Run the server_dyn_res script of sched_config to see."
                )
        reason = "Its nodes are free, and no rule that is modelled holds it."
        remedy = "The scheduler may keep them for a job of higher priority, or has not run since; see its comment."
        return Cause.plain("unknown", "", reason, remedy)


def _describe_excess(excess: Excess) -> tuple[str, str]:
    change = f"raise {excess.limit.key} of {excess.holder}"
    if excess.is_lasting:
        return str(excess), f"It can never start as it is. Ask for less, or {change}."
    return str(excess), f"It can start when one of these has ended: {some(excess.jobs)}. Or {change}."
