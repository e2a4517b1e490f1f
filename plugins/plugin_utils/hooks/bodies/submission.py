"""Applies the site's fence, fabrics and job switches when a job or reservation is submitted, altered or moved."""

import pbs

from .job_reading import queue_name, resources_of
from .job_request import Refused
from .policies import apply_policies, request_of
from .switch_rules import is_switched_on, switch_problem


def write_changes(job, changes):
    for name, value in changes.items():
        job.Resource_List[name] = (
            pbs.select(value) if name == "select" else {"True": True, "False": False}.get(value, value)
        )


def check_switches(settings, resources, user):
    for name, switch in settings["switches"].items():
        problem = is_switched_on(switch, resources.get(name)) and switch_problem(name, switch, user, resources[name])
        if problem:
            raise Refused(problem)


def submitted(settings, event, job, queue):
    resources = resources_of(settings, job)
    check_switches(settings, resources, event.requestor)
    request = request_of(settings, resources, queue)
    if apply_policies(settings, request, event.type == pbs.QUEUEJOB):
        pbs.logmsg(
            pbs.LOG_WARNING, "%s@%s still uses vntype=cray_compute_knl" % (event.requestor, event.requestor_host)
        )
    write_changes(job, request.changes)
    # A routing queue that is closed must still turn the job away.
    if request.queue != queue and pbs.server().queue(queue).enabled:
        job.queue = pbs.server().queue(request.queue)


def altered(settings, event):
    new, old = resources_of(settings, event.job), resources_of(settings, event.job_o)
    check_switches(settings, new, str(event.job_o.euser or event.requestor))
    if not set(new) - set(settings["switches"]):
        return
    # The job's own select holds what PBS made of its other spellings.
    resources = dict((name, old[name]) for name in ("select", "place") if name in old)
    if "nodes" in new or (set(new) & set(settings["host_resources"]) and "select" not in new):
        resources = dict((name, value) for name, value in old.items() if name != "select")
    resources.update(new)
    request = request_of(settings, resources, queue_name(event.job_o.queue))
    apply_policies(settings, request, False)
    write_changes(event.job, request.changes)


def moved(settings, event):
    """PBS lets this event refuse, but not change, a job."""
    resources = resources_of(settings, event.job)
    resources.pop("nodes", None)
    request = request_of(settings, resources, queue_name(event.job.queue))
    apply_policies(settings, request, False)
    if "select" in request.changes:
        raise Refused("first run: qalter -l select=%s %s" % (request.changes["select"], event.job.id))


def main(settings):
    event = pbs.event()
    try:
        if event.type == pbs.QUEUEJOB:
            submitted(settings, event, event.job, queue_name(event.job.queue) or queue_name(pbs.server().default_queue))
        elif event.type == pbs.RESVSUB:
            submitted(settings, event, event.resv, "")
        elif event.type == pbs.MODIFYJOB:
            altered(settings, event)
        else:
            moved(settings, event)
    except Refused as refusal:
        event.reject(str(refusal))
