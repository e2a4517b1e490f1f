"""Brings the jobs that were submitted before a policy under it, as the submission hook would have.

PBS gives a job its chunk defaults afresh at each qalter and server restart. So a job that asked for Xeon Phi before the
fence closed would be shut out later, and one without a pin could get nodes of two fabrics.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..findings import some
from ..hooks.bodies.fence import enter_reservation
from ..hooks.bodies.job_request import Refused, Request, select_of
from ..hooks.bodies.policies import apply_policies
from ..state.model import Values, table
from ..want.model import Wanted

_CAN_BE_ALTERED = ("Q", "H", "W")
_BEGUN = ("R", "B", "S", "U")


@dataclass
class WaitingJobs:
    """`settings` are the submission hook's. A job that `lacks_defaults` is given its own request again, to get them."""

    settings: dict[str, Any]
    wanted: Wanted
    lacks_defaults: Callable[[Values], bool] = lambda job: False

    def __post_init__(self) -> None:
        self._outcomes: dict[tuple[str, ...], tuple[Values, bool]] = {}
        self._reserved = {
            name.partition(".")[0]: select_of(table(values, "Resource_List"))
            for name, values in self.wanted.have.reservations.items()
        }

    def want(self) -> None:
        wanted, jobs = self.wanted, self.wanted.have.jobs
        wanted.job_changes = self.changes
        if begun := [name for name, job in jobs.items() if job.get("job_state") in _BEGUN and self._outcome(job)[0]]:
            wanted.notes.append(
                f"Jobs {some(begun)} have begun, so their requests cannot be brought under the policies; "
                "one that waits again needs a qalter with its own select"
            )
        if unfit := [name for name, job in _alterable(jobs).items() if not self._outcome(job)[1]]:
            wanted.notes.append(f"Jobs {some(unfit)} fit no single fabric, and may still get nodes of two")

    def changes(self, jobs: dict[str, Values]) -> dict[str, Values]:
        found = {}
        for name, job in _alterable(jobs).items():
            changes, fits = self._outcome(job)
            if changes or (fits and self.lacks_defaults(job)):
                found[name] = changes or _chunks(job)
        return found

    def _outcome(self, job: Values) -> tuple[Values, bool]:
        """The resources that the policies give a job, and whether it fits a fabric."""
        queue, resources = job.get("queue", ""), _chunks(job) | {"place": job.get("Resource_List.place", "")}
        key = (queue, *resources, *resources.values())
        if key not in self._outcomes:
            request = Request(resources, queue, self.settings["host_resources"])
            request.is_admitted, fits = True, True
            if self.settings["fence"] and queue in self._reserved:
                enter_reservation(self.settings["fence"], request, self._reserved[queue])
            try:
                apply_policies(self.settings, request, True)
            except Refused:
                fits = False
            self._outcomes[key] = request.changes if request.form in request.changes else {}, fits
        return self._outcomes[key]


def _chunks(job: Values) -> Values:
    """A job that has nodes= keeps that spelling, since PBS stops following it once the job has a select."""
    if "Resource_List.nodes" in job:
        return {"nodes": job["Resource_List.nodes"]}
    return {"select": job.get("Resource_List.select") or job.get("schedselect", "1")}


def _alterable(jobs: dict[str, Values]) -> dict[str, Values]:
    return {name: job for name, job in jobs.items() if job.get("job_state") in _CAN_BE_ALTERED}
