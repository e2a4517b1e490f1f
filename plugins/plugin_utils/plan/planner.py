"""The one planner: a pure function from what is wanted to ordered steps. It raises PbsError for what PBS would refuse."""

from ..want.model import Wanted
from . import hooks, jobs, limits, queues, resources, sched_files, schedulers, vnodes
from .attributes import plan_attributes
from .model import Plan


def make_plan(wanted: Wanted) -> Plan:
    # Jobs can stand in the way only of deleting or redefining something.
    if resources.redefined(wanted) or not wanted.absent_queues.isdisjoint(wanted.have.queues):
        wanted.have.require_workload()
    queues.check(wanted)
    schedulers.check(wanted)
    plan, rest = Plan(), _ordinary_plan(wanted)
    hooks.plan_harmful(plan, wanted)
    if plan.steps or rest.steps:
        hooks.plan_with_any_change(plan, wanted)
    plan.extend(rest)
    plan.notes = list(dict.fromkeys(wanted.notes + plan.notes))
    return plan


def _ordinary_plan(wanted: Wanted) -> Plan:
    """Each step needs only those before it, and a complex is safe to use between any two."""
    plan, have = Plan(), wanted.have
    resources.plan_after_cut_deletion(plan, wanted)
    hooks.plan_journal(plan, wanted)
    wiped = resources.plan_definitions(plan, wanted)
    sched_files.plan_files(plan, wanted)
    rest = limits.plan_change_of_style(plan, wanted)
    queues.plan_definitions(plan, rest, wiped)
    hooks.plan_hooks(plan, wanted)
    vnodes.plan_vnodes(plan, wanted, wiped)
    queues.plan_opening(plan, wanted)
    plan_attributes(plan, wanted, "server", "", have.server, rest.server, wiped)
    plan_attributes(plan, wanted, "sched", "", have.sched, wanted.sched, wiped)
    schedulers.plan_schedulers(plan, wanted)
    hooks.plan_late_hooks(plan, wanted)
    # A hook that goes would mark the jobs again as they are altered.
    hooks.plan_deletions(plan, wanted)
    vnodes.plan_release(plan, wanted)
    jobs.plan_jobs(plan, wanted)
    vnodes.plan_deletions(plan, wanted)
    queues.plan_deletions(plan, wanted)
    schedulers.plan_deletions(plan, wanted)
    resources.plan_deletions(plan, wanted)
    hooks.plan_journal_close(plan, wanted)
    return plan
