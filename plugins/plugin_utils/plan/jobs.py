"""Plans changes to the requests of waiting jobs."""

from ..findings import some
from ..want.model import Wanted
from .model import JobWrite, Plan, job_commands


def plan_jobs(plan: Plan, wanted: Wanted) -> None:
    if not wanted.job_changes:
        return
    changes = wanted.job_changes(wanted.have.jobs)
    # Until the earlier steps have installed the submission hook, more such jobs can arrive.
    if changes or plan.steps:
        step = JobWrite(wanted.job_changes, job_commands(changes))
        plan.add(f"~ jobs {some(list(changes))}: request" if changes else "", step)
