"""Applies the site's policies when a job or reservation is submitted, altered or moved."""

import pbs

from ...request.alteration import resources_after, was_given_select
from ...request.chunks import Refused
from ...request.loose import give_select, needs_select, replace_by_select
from ...request.pbs_objects import all_of, attributes_of, queue_name, texts_of
from .all_rules import RulesInForce


def resources_of(policies, job):
    """Only the resources that the policies look at, as text."""
    names = ["select", "nodes", "place"] + policies.settings["host_resources"]
    return texts_of(job.Resource_List, names + policies.placing_resources + policies.other_resources)


def write_changes(job, changes):
    for name, value in changes.items():
        if name in ("select", "place"):
            job.Resource_List[name] = getattr(pbs, name)(value)
        else:
            job.Resource_List[name] = {"True": True, "False": False}.get(value, value)


def request_in(policies, resources, queue):
    def look_up_reservation():
        reservation = pbs.server().resv(queue)
        return reservation and (str(reservation.resv_nodes or ""), resources_of(policies, reservation))

    return policies.request_of(resources, queue, look_up_reservation)


def submitted(policies, event, job, queue):
    resources = resources_of(policies, job)
    for rules in policies.rules:
        rules.check(resources, event.requestor)
    request = request_in(policies, resources, queue)
    asked = all_of(job.Resource_List)
    policies.apply(request, event.type == pbs.QUEUEJOB, asked)
    for warning in request.warnings:
        pbs.logmsg(pbs.LOG_WARNING, "%s@%s %s" % (event.requestor, event.requestor_host, warning))
    if event.type == pbs.QUEUEJOB:
        for rules in policies.rules:
            rules.on_submitted_job(job, resources, lambda: policies.route_of(request, asked))
    if needs_select(policies.settings, request):
        give_select(policies.settings, request, policies.route_of(request, asked).defaults)
    write_changes(job, request.changes)
    # A routing queue that is closed must still turn the job away.
    if request.queue != queue and pbs.server().queue(queue).enabled:
        job.queue = pbs.server().queue(request.queue)


def altered(policies, event):
    settings, queue = policies.settings, queue_name(event.job_o.queue)
    new, old = resources_of(policies, event.job), resources_of(policies, event.job_o)
    for rules in policies.rules:
        rules.check(new, str(event.job_o.euser or event.requestor))
        rules.on_altered_job(event.job, event.job_o, old, new)
    resources = set(new) - set(policies.other_resources) and resources_after(settings, old, new)
    if not resources:
        return
    request = request_in(policies, resources, queue)
    for rules in policies.rules:
        if rules.before_alteration(request, old, new, lambda given: request_in(policies, given, queue)):
            return
    policies.apply(request, False, all_of(event.job_o.Resource_List))
    if needs_select(settings, request) or (request.form == "loose" and was_given_select(settings, old)):
        replace_by_select(request, dict(request.chunks[0][1]))
    write_changes(event.job, request.changes)


def moved(policies, event):
    """PBS lets this event refuse, but not change, a job."""
    resources = resources_of(policies, event.job)
    resources.pop("nodes", None)
    request, select = request_in(policies, resources, queue_name(event.job.queue)), resources.get("select")
    for rules in policies.rules:
        rules.before_move(request, queue_name(event.src_queue))
    policies.apply(request, False, all_of(event.job.Resource_List))
    if request.changes.get("select", select) != select:
        # qmove puts the job's id after the message.
        raise Refused("first run: qalter -l select=" + request.changes["select"])


def main(settings):
    event, policies = pbs.event(), RulesInForce(settings, attributes_of)
    try:
        if event.type == pbs.QUEUEJOB:
            submitted(policies, event, event.job, queue_name(event.job.queue) or queue_name(pbs.server().default_queue))
        elif event.type == pbs.RESVSUB:
            submitted(policies, event, event.resv, "")
        elif event.type == pbs.MODIFYJOB:
            altered(policies, event)
        else:
            moved(policies, event)
    except Refused as refusal:
        event.reject(str(refusal))
