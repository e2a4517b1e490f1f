"""Applies the site's fence, fabrics and job switches when a job or reservation is submitted, altered or moved."""

import pbs

from .alteration import follow_fabric, renew_mark, resources_after, was_given_select
from .fabrics import ANY_FABRIC, fabric_names, pin, unpin
from .fence import apply_fence, enter_reservation, xeon_phi_chunks
from .job_reading import all_of, attributes_of, queue_name, resources_of
from .job_request import Refused, is_reservation, is_true, select_of
from .loose import give_select, needs_select, replace_by_select
from .policies import apply_policies, request_of
from .routing import Route
from .switch_relay import RELAY, packed, relayed_text
from .switch_rules import is_switched_on, switch_problem


def write_changes(job, changes):
    for name, value in changes.items():
        if name in ("select", "place"):
            job.Resource_List[name] = getattr(pbs, name)(value)
        else:
            job.Resource_List[name] = {"True": True, "False": False}.get(value, value)


def request_in(settings, resources, queue):
    request = request_of(settings, resources, queue)
    reservation = settings["fence"] and is_reservation(queue) and pbs.server().resv(queue)
    if reservation:
        enter_reservation(
            settings["fence"], request, str(reservation.resv_nodes or ""), resources_of(settings, reservation)
        )
    return request


def check_switches(settings, resources, user):
    for name, switch in settings["switches"].items():
        problem = is_switched_on(switch, resources.get(name)) and switch_problem(name, switch, user, resources[name])
        if problem:
            raise Refused(problem)


def relay(settings, job, resources):
    """It also replaces what the user has put in the variable, as qsub -V does from within another job."""
    values = dict((name, resources[name]) for name in settings["relayed"] if name in resources)
    if values or relayed_text(job):
        job.Variable_List[RELAY] = packed(values)


def submitted(settings, event, job, queue):
    resources = resources_of(settings, job)
    check_switches(settings, resources, event.requestor)
    request = request_in(settings, resources, queue)
    asked = all_of(job.Resource_List)
    if apply_policies(settings, request, event.type == pbs.QUEUEJOB, asked, attributes_of):
        pbs.logmsg(
            pbs.LOG_WARNING, "%s@%s still uses vntype=cray_compute_knl" % (event.requestor, event.requestor_host)
        )
    gets_select, gets_relay = needs_select(settings, request), settings["relayed"] and queue
    defaults = Route(request, asked, attributes_of).defaults if gets_select or gets_relay else {}
    if gets_select:
        give_select(settings, request, defaults)
    if gets_relay:
        relay(settings, job, dict(defaults, **resources))
    write_changes(job, request.changes)
    # A routing queue that is closed must still turn the job away.
    if request.queue != queue and pbs.server().queue(queue).enabled:
        job.queue = pbs.server().queue(request.queue)


def is_only_let_in(settings, old, new, queue):
    """Whether this is how a job from before the fence is brought under it, which one that fits no fabric needs too."""
    if not settings["fence"]:
        return False
    spelling = "nodes" if "nodes" in old else "select"
    request = request_in(settings, {spelling: old.get(spelling, "1")}, queue)
    request.is_admitted = True
    apply_fence(settings["fence"], request)
    return request.changes == new


def altered(settings, event):
    new, old = resources_of(settings, event.job), resources_of(settings, event.job_o)
    check_switches(settings, new, str(event.job_o.euser or event.requestor))
    if settings["relayed"] and (
        set(new) & set(settings["relayed"]) or relayed_text(event.job) != relayed_text(event.job_o)
    ):
        relay(settings, event.job, dict(old, **new))
    resources = set(new) - set(settings["switches"]) and resources_after(settings, old, new)
    if not resources:
        return
    request = request_in(settings, resources, queue_name(event.job_o.queue))
    # Only a job from before the fence can already ask for Xeon Phi in a queue that may not.
    if settings["fence"] and xeon_phi_chunks(settings["fence"], select_of(old)):
        request.is_admitted = True
    if is_only_let_in(settings, old, new, request.queue):
        return
    renew_mark(settings, request, new)
    follow_fabric(settings, request, old, new)
    apply_policies(settings, request, False, all_of(event.job_o.Resource_List), attributes_of)
    if needs_select(settings, request) or (request.form == "loose" and was_given_select(settings, old)):
        replace_by_select(request, dict(request.chunks[0][1]))
    write_changes(event.job, request.changes)


def moved(settings, event):
    """PBS lets this event refuse, but not change, a job."""
    resources = resources_of(settings, event.job)
    resources.pop("nodes", None)
    request = request_in(settings, resources, queue_name(event.job.queue))
    fabrics, select = settings["fabrics"], resources.get("select")
    if fabrics:
        request.preferred = queue_name(event.src_queue)
        if request.queue in fabric_names(fabrics) and is_true(resources.get(ANY_FABRIC)) and unpin(fabrics, request):
            pin(fabrics, request, request.queue)
    apply_policies(settings, request, False, all_of(event.job.Resource_List), attributes_of)
    if request.changes.get("select", select) != select:
        # qmove puts the job's id after the message.
        raise Refused("first run: qalter -l select=" + request.changes["select"])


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
