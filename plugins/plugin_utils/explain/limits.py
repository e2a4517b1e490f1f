"""Limits on how much one user, group or project, or everyone, may run or have queued."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ..request.job import Job, spell_total
from ..request.text import number
from ..state.model import State, Values
from ..state.values import LIMIT_ENTRY
from ..state.versions import Version

_GENERIC, _EVERYONE = "PBS_GENERIC", "PBS_ALL"
_WORDS = {"u": "user", "g": "group", "p": "project"}
RUNNING, QUEUED, PRESENT = "running", "queued", "queued or running"
# For each attribute: the jobs that count, and for one of the old style the entry that it stands for.
_ATTRIBUTES = {
    "max_run": (RUNNING, ""),
    "max_run_res": (RUNNING, ""),
    "max_running": (RUNNING, f"o:{_EVERYONE}"),
    "max_user_run": (RUNNING, f"u:{_GENERIC}"),
    "max_user_res": (RUNNING, f"u:{_GENERIC}"),
    "max_group_run": (RUNNING, f"g:{_GENERIC}"),
    "max_group_res": (RUNNING, f"g:{_GENERIC}"),
    "max_queuable": (PRESENT, f"o:{_EVERYONE}"),
    "max_queued": (PRESENT, ""),
    "max_queued_res": (PRESENT, ""),
    "queued_jobs_threshold": (QUEUED, ""),
    "queued_jobs_threshold_res": (QUEUED, ""),
}


class Entities(NamedTuple):
    """Whose a job is. None is not known."""

    u: str | None
    g: str | None
    p: str | None
    o: str = _EVERYONE

    @classmethod
    def of(cls, job: Values) -> "Entities":
        return cls(
            job.get("euser") or job.get("Job_Owner", "").partition("@")[0], job.get("egroup"), job.get("project")
        )


@dataclass(frozen=True)
class Limit:
    """Of one kind of entity. The server's `queue` is empty, and so is the `resource` of a limit on jobs."""

    queue: str
    key: str
    counted: str
    resource: str
    kind: str
    most: dict[str, str]

    def for_entity(self, name: str | None) -> str | None:
        if name is None:
            return self.most.get(_GENERIC) if len(self.most) == 1 else None
        return self.most.get(name, self.most.get(_GENERIC))


@dataclass(frozen=True)
class Excess:
    limit: Limit
    entity: str | None
    most: str
    used: str
    asked: str
    jobs: list[str]
    # Whether the job is beyond the limit even by itself.
    is_lasting: bool

    @property
    def holder(self) -> str:
        return f"queue {self.limit.queue}" if self.limit.queue else "the server"

    @property
    def who(self) -> str:
        if self.limit.kind == "o":
            return "all users together"
        return f"{_WORDS[self.limit.kind]} {self.entity}" if self.entity else f"each {_WORDS[self.limit.kind]}"

    def __str__(self) -> str:
        limit = self.limit
        allows = f"{limit.key} of {self.holder} allows {self.who}"
        if not limit.resource:
            return f"{allows} {self.most} {limit.counted} job(s), and there are {self.used}."
        used = "" if self.is_lasting else f"{limit.counted.capitalize()} jobs have {self.used}. "
        return f"{allows} {limit.resource}={self.most}. {used}The job asks for {self.asked}."


@dataclass
class Usage:
    total: float = 0
    jobs: list[str] = field(default_factory=list)


def subjobs_in(job: Values, state: str) -> int:
    """Of an array: how many of its jobs are Queued or Running."""
    found = re.search(rf"{state}:(\d+)", job.get("array_state_count", ""))
    return int(found[1]) if found else 0


def count_of(job: Values, counted: str, version: Version) -> int:
    """How many jobs this one counts as."""
    state = job.get("job_state")
    running, queued = int(state == "R"), int(state in ("Q", "H", "W"))
    if "array_state_count" in job and (counted == RUNNING or version.queues_subjobs_one_by_one):
        running, queued = subjobs_in(job, "Running"), subjobs_in(job, "Queued")
    if counted == RUNNING:
        return running
    return queued if counted == QUEUED else queued + running + int(state in ("S", "U", "E"))


class Limits:
    def __init__(self, have: State) -> None:
        self.have = have
        self._limits: dict[str, list[Limit]] = {}
        self._usage: dict[tuple[str, ...], dict[str | None, Usage]] = {}

    def of(self, queue: str) -> list[Limit]:
        if queue not in self._limits:
            self._limits[queue] = list(self._read(queue))
        return self._limits[queue]

    def _read(self, queue: str) -> Iterator[Limit]:
        for key, text in self.have.attributes_of(queue).items():
            attribute, _, resource = key.partition(".")
            if attribute in _ATTRIBUTES:
                counted, entry = _ATTRIBUTES[attribute]
                kinds: dict[str, dict[str, str]] = {}
                for kind, name, most in LIMIT_ENTRY.findall(f"[{entry}={text}]" if entry else text):
                    kinds.setdefault(kind, {})[name.strip("'\"")] = most
                yield from (Limit(queue, key, counted, resource, kind, most) for kind, most in kinds.items())

    @cached_property
    def _jobs(self) -> list[tuple[str, Values]]:
        """Without single subjobs, which their array counts."""
        return [(name, job) for name, job in self.have.jobs.items() if "[]" in name or "[" not in name]

    def usage(self, queue: str, counted: str, resource: str, kind: str) -> dict[str | None, Usage]:
        """For each entity of that kind, how much its jobs have."""
        key = (queue, counted, resource, kind)
        if key not in self._usage:
            found = self._usage[key] = {}
            for name, job in self._jobs:
                if (count := count_of(job, counted, self.have.version)) and queue in ("", job.get("queue")):
                    each = number(job.get(f"Resource_List.{resource}", 0)) if resource else 1
                    if each:
                        usage = found.setdefault(getattr(Entities.of(job), kind), Usage())
                        usage.total += count * each
                        usage.jobs.append(name)
        return self._usage[key]

    def _excess(self, limit: Limit, job: Job, entities: Entities, copies: int, is_idle: bool) -> Excess | None:
        entity = getattr(entities, limit.kind)
        most, each = limit.for_entity(entity), job.total(limit.resource) if limit.resource else "1"
        if most is None or each is None:
            return None
        usage = Usage()
        if entity and not is_idle:
            usage = self.usage(limit.queue, limit.counted, limit.resource, limit.kind).get(entity, usage)
        used, asked, allowed = usage.total, copies * (number(each) or 0), number(most) or 0
        if used + asked <= allowed:
            return None
        kind = job.table.type_of(limit.resource)
        return Excess(
            limit, entity, most, spell_total(kind, used), spell_total(kind, asked), usage.jobs, asked > allowed
        )

    def in_the_way_of_running(self, job: Job, entities: Entities, is_idle: bool = False) -> Excess | None:
        """With `is_idle`, no other job counts."""
        limits = [limit for queue in (job.queue, "") for limit in self.of(queue) if limit.counted == RUNNING]
        found = [excess for limit in limits if (excess := self._excess(limit, job, entities, 1, is_idle))]
        return max(found, key=lambda excess: excess.is_lasting, default=None)

    def in_the_way_of_queueing(self, queue: str, job: Job, entities: Entities, copies: int) -> Excess | None:
        for limit in self.of(queue):
            counted = 1 if limit.key == "max_queuable" else copies
            if limit.counted != RUNNING and (excess := self._excess(limit, job, entities, counted, False)):
                return excess
        return None
