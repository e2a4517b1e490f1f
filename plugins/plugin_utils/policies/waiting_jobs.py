"""Brings the jobs that were submitted before a policy under it, as the submission hook would have.

PBS gives a job its chunk defaults afresh at each qalter and server restart. So a job that asked for Xeon Phi before the
fence closed would be shut out later, and one without a pin could get nodes of two fabrics.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ..findings import some
from ..request.chunks import Refused
from ..state.model import UNREADABLE, Values, table
from ..want.model import Wanted
from .hook_code.all_rules import RulesInForce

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

    def __post_init__(self) -> None:
        self._policies = RulesInForce(self.settings, self.wanted.attributes_of)
        self._outcomes: dict[tuple[str, ...], tuple[Values, bool]] = {}
        self._reserved = {name.partition(".")[0]: values for name, values in self.wanted.have.reservations.items()}

    def want(self) -> None:
        wanted, jobs = self.wanted, self.wanted.have.jobs
        wanted.job_changes = self.changes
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

    def changes(self, jobs: dict[str, Values]) -> dict[str, Values]:
        found = {}
        for name, job in _alterable(jobs).items():
            changes, fits = self._outcome(job)
            if not changes and fits and self.lacks_defaults(job):
                changes = _chunks(job) | _having(job, self._policies.placing_resources)
            if changes := changes | _having(job, self.repeated):
                found[name] = changes
        return found

    def _is_at_risk(self, job: Values) -> bool:
        for key, text in self._outcome(job)[0].items():
            for rules in self._policies.rules:
                text = text.replace(rules.implied_by_default, "")
            if text != _chunks(job).get(key):
                return True
        return False

    def _reservation(self, queue: str) -> tuple[str, Values] | None:
        reserved = self._reserved.get(queue)
        return (reserved.get("resv_nodes", ""), table(reserved, "Resource_List")) if reserved else None

    def _outcome(self, job: Values) -> tuple[Values, bool]:
        """The resources that the policies give a job, and whether it fits a fabric."""
        queue, resources = job.get("queue", ""), _chunks(job) | {"place": job.get("Resource_List.place", "")}
        # What else a job asks for matters only where it is still to be routed.
        routed_by = table(job, "Resource_List").values() if "route_destinations" in self.wanted.queue(queue) else ()
        key = (queue, *resources, *resources.values(), *routed_by)
        if key not in self._outcomes:
            request = self._policies.request_of(resources, queue, lambda: self._reservation(queue))
            request.is_admitted, fits = True, True
            try:
                self._policies.apply(request, True, table(job, "Resource_List"))
            except Refused:
                fits = False
            self._outcomes[key] = request.changes if request.form in request.changes else {}, fits
        return self._outcomes[key]


def _chunks(job: Values) -> Values:
    """A job that has nodes= keeps that spelling, since PBS stops following it once the job has a select."""
    if "Resource_List.nodes" in job:
        return {"nodes": job["Resource_List.nodes"]}
    return {"select": job.get("Resource_List.select") or job.get("schedselect", "1")}


def _having(job: Values, names: Sequence[str]) -> Values:
    return {name: job[f"Resource_List.{name}"] for name in names if f"Resource_List.{name}" in job}


def _alterable(jobs: dict[str, Values]) -> dict[str, Values]:
    return {
        name: job for name, job in jobs.items() if job.get("job_state") in _CAN_BE_ALTERED and UNREADABLE not in job
    }
