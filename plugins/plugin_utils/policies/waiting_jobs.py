"""Makes the jobs that wait as they would be if they were submitted now: when a policy comes, and when it goes.

PBS gives a job its chunk defaults afresh at each qalter and server restart. So a job that asked for Xeon Phi before the
fence closed would be shut out later, and one without a pin could get nodes of two fabrics.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ..findings import some
from ..request.access import Owner
from ..request.alteration import given_resources
from ..request.job import defaults_in
from ..request.obstacles import Refused
from ..request.spellings import ALTERED, Request
from ..state.model import UNREADABLE, Values, table
from ..want.model import QUEUE, Wanted
from ..want.uses import mentions
from .installed import rules_of
from .interface import Policy

_CAN_BE_ALTERED = ("Q", "H", "W")
_BEGUN = ("R", "B", "S", "U")


@dataclass
class WaitingJobs:
    """`settings` are the submission hook's. A job that `lacks_defaults` is given its own request again, to get them."""

    settings: dict[str, Any]
    wanted: Wanted
    lacks_defaults: Callable[[Values], bool] = lambda job: False
    # A job that has one of these resources is given it again.
    repeated: Sequence[str] = ()
    # They take their marks off the jobs that have one of the `dropped` resources.
    policies: Sequence[Policy] = ()
    dropped: Sequence[str] = ()
    # Without it, the other jobs are left as they are.
    is_for_all: bool = True

    def __post_init__(self) -> None:
        self._rules = rules_of(self.settings, self.wanted.have, self.wanted.attributes_of)
        self._outcomes: dict[tuple[str, ...], tuple[Values, bool]] = {}

    def want(self) -> None:
        wanted, jobs = self.wanted, self.wanted.have.jobs
        wanted.job_changes = self.changes
        # What these jobs give up can be deleted only then.
        if any(self._has_dropped(jobs[name]) for name in self.changes(jobs)):
            wanted.most_passes = max(wanted.most_passes, 2)
        if not self.is_for_all:
            return
        if begun := [name for name, job in jobs.items() if job.get("job_state") in _BEGUN and self._is_at_risk(job)]:
            wanted.notes.append(
                f"Jobs {some(begun)} have begun, so their requests cannot be brought under the policies; "
                "if one is requeued, it may never run, or get two fabrics, until qalter gives it its own select again"
            )
        if unfit := [name for name, job in _alterable(jobs).items() if not self._outcome(job)[1]]:
            wanted.notes.append(f"Jobs {some(unfit)} fit no single fabric, and may still get nodes of two")
        if unreadable := [name for name, job in jobs.items() if UNREADABLE in job]:
            wanted.notes.append(
                f"Jobs {some(unreadable)} have text that looks like attributes, so their requests cannot be read and "
                "are not brought under the policies; hold or delete them"
            )

    def _has_dropped(self, job: Values) -> bool:
        return any(mentions(job, name) for name in self.dropped)

    def changes(self, jobs: dict[str, Values]) -> dict[str, Values]:
        found = {}
        for name, job in _alterable(jobs).items():
            if not self.is_for_all and not self._has_dropped(job):
                continue
            if queue := self._new_queue(name, job):
                found[name] = {QUEUE: queue}
                continue
            changes, fits = self._outcome(job)
            if not _has_chunks(changes) and ((fits and self.lacks_defaults(job)) or self._has_dropped_default(job)):
                changes = _chunks(job) | changes
            if _has_chunks(changes):
                changes = _having(job, self._rules.placing_resources) | changes
            if changes := changes | _having(job, self.repeated):
                found[name] = changes
        return found

    def _has_dropped_default(self, job: Values) -> bool:
        """One that its queue no longer gives."""
        defaults = [table(self.wanted.attributes_of(name), "default_chunk") for name in ("", job.get("queue", ""))]
        return any(
            f":{name}=" in job.get("schedselect", "") and f":{name}=" not in job.get("Resource_List.select", "")
            for name in self.dropped
            if not any(name in each for each in defaults)
        )

    def _is_at_risk(self, job: Values) -> bool:
        for key, text in self._outcome(job)[0].items():
            for rules in self._rules.rules:
                text = text.replace(rules.implied_by_default, "")
            if text != _chunks(job).get(key):
                return True
        return False

    def _request(self, job: Values, queue: str) -> Request:
        """Without the marks of the policies that go."""
        rules, listed = self._rules, table(job, "Resource_List") or _chunks(job)
        defaults = defaults_in(rules.router.attributes(job.get("queue", "")), rules.router.attributes(""))
        name, _, host = job.get("Job_Owner", "").partition("@")
        request: Request = rules.request_of(given_resources(rules.table, listed, defaults), queue, Owner(name, host))
        request.event, request.old, request.is_admitted = ALTERED, listed, True
        # A job without a select has its mark job-wide too. That cannot be undone, and says only what the job asks for.
        dropped = [name for name in self.dropped if name not in rules.table.host_part(listed)]
        for policy in self.policies:
            policy.take_back(request, dropped)
        return request

    def _new_queue(self, name: str, job: Values) -> str | None:
        """Where a job goes that a policy had put in one of its own queues, if it is sure to be welcome there."""
        owners = [policy for policy in self.policies if policy.has_lost_its_queue(job)]
        if not owners:
            return None
        rules, default = self._rules, self.wanted.server_values().get("default_queue", "")
        try:
            request = self._request(job, default)
            tying = {name for policy in owners for name in policy.former_marks() if name in self.dropped}
            if any(not tying.isdisjoint(request.values(index)) for index in request.indexes()):
                return None
            # An array's size is not read, so any limit on that counts against it.
            request.subjobs, before = (10**9 if "[" in name else 0), dict(request.changes)
            rules.router.admit(request, default)
            rules.apply(request)
            path = rules.router.paths(request, (default,))[0]
        except Refused:
            return None
        is_same = all(before.get(key) == request.changes.get(key) for key in ("select", "nodes"))
        is_sure = all(rules.router.is_sure(request, queue) for queue in path)
        return str(path[-1]) if default and is_same and is_sure and path[-1] != job.get("queue") else None

    def _outcome(self, job: Values) -> tuple[Values, bool]:
        """The resources that the policies give a job, and whether it fits a fabric."""
        queue, listed = job.get("queue", ""), table(job, "Resource_List")
        # What else a job asks for matters only where it is still to be routed.
        is_routed = "route_destinations" in self.wanted.queue(queue)
        shown = [*_chunks(job), "place", *self.dropped, *self._rules.placing_resources]
        key = (queue, *(f"{name}={text}" for name, text in listed.items() if is_routed or name in shown))
        key += (job.get("Job_Owner", ""),) if is_routed else ()
        if key not in self._outcomes:
            self._outcomes[key] = self._changes_to(job, listed)
        return self._outcomes[key]

    def _changes_to(self, job: Values, listed: Values) -> tuple[Values, bool]:
        try:
            request = self._request(job, job.get("queue", ""))
        except Refused:
            return {}, False
        fits = True
        try:
            self._rules.apply(request)
        except Refused:
            fits = False
        changes = {name: text or "" for name, text in request.changes.items() if text != listed.get(name)}
        if changes.get("nodes") == "":
            # qalter cannot unset all that goes with nodes=, so the hook is left to turn it into a select.
            return _chunks(job), fits
        return changes, fits


def _chunks(job: Values) -> Values:
    """A job that has nodes= keeps that spelling, since PBS stops following it once the job has a select."""
    if "Resource_List.nodes" in job:
        return {"nodes": job["Resource_List.nodes"]}
    return {"select": job.get("Resource_List.select") or job.get("schedselect", "1")}


def _has_chunks(changes: Values) -> bool:
    return "select" in changes or "nodes" in changes


def _having(job: Values, names: Sequence[str]) -> Values:
    return {name: job[f"Resource_List.{name}"] for name in names if f"Resource_List.{name}" in job}


def _alterable(jobs: dict[str, Values]) -> dict[str, Values]:
    return {
        name: job for name, job in jobs.items() if job.get("job_state") in _CAN_BE_ALTERED and UNREADABLE not in job
    }
