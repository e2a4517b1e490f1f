"""Brings the jobs that were submitted before a policy under it, as the submission hook would have.

PBS gives a job its chunk defaults afresh at each qalter and server restart. So a job that asked for Xeon Phi before the
fence closed would be shut out later, and one without a pin could get nodes of two fabrics.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..findings import some
from ..hooks.bodies.job_request import Refused, Request
from ..hooks.bodies.policies import apply_policies
from ..state.model import Values
from ..want.model import Wanted

_CAN_BE_ALTERED = ("Q", "H", "W")
_BEGUN = ("R", "B", "S", "U")


@dataclass
class WaitingJobs:
    """`settings` are the submission hook's. A job that `lacks_defaults` is given its own select again, to get them."""

    settings: dict[str, Any]
    lacks_defaults: Callable[[Values], bool] = lambda job: False

    def __post_init__(self) -> None:
        self._outcomes: dict[tuple[str, str, str], Values | None] = {}

    def want(self, wanted: Wanted) -> None:
        wanted.job_changes, jobs = self.changes, wanted.have.jobs
        if begun := [name for name, job in jobs.items() if job.get("job_state") in _BEGUN and self._outcome(job)]:
            wanted.notes.append(
                f"Jobs {some(begun)} have begun, so their requests cannot be brought under the policies; "
                "one that waits again needs a qalter with its own select"
            )
        if refused := [name for name, job in _alterable(jobs).items() if self._outcome(job) is None]:
            wanted.notes.append(f"Jobs {some(refused)} fit no single fabric, and keep their requests")

    def changes(self, jobs: dict[str, Values]) -> dict[str, Values]:
        found = {}
        for name, job in _alterable(jobs).items():
            outcome = self._outcome(job)
            if outcome or (outcome is not None and self.lacks_defaults(job)):
                found[name] = {"select": _select(job)} | outcome
        return found

    def _outcome(self, job: Values) -> Values | None:
        """The resources that the policies give a job, or None if they would refuse it."""
        key = queue, select, place = job.get("queue", ""), _select(job), job.get("Resource_List.place", "")
        if key not in self._outcomes:
            request = Request({"select": select, "place": place}, queue, [])
            request.is_admitted = True
            try:
                apply_policies(self.settings, request, True)
                self._outcomes[key] = request.changes if "select" in request.changes else {}
            except Refused:
                self._outcomes[key] = None
        return self._outcomes[key]


def _select(job: Values) -> str:
    return job.get("Resource_List.select") or job.get("schedselect", "1")


def _alterable(jobs: dict[str, Values]) -> dict[str, Values]:
    return {name: job for name, job in jobs.items() if job.get("job_state") in _CAN_BE_ALTERED}
