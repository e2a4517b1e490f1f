"""Applies the site's policies when a job or reservation is submitted, altered or moved."""

import numbers

import pbs

from ...request.access import Owner, is_listed_as
from ...request.alteration import given_resources
from ...request.job import defaults_in
from ...request.obstacles import Refused
from ...request.pbs_objects import all_of, attributes_of, owner_of, queue_name, subjobs_of
from ...request.routing import Router
from ...request.text import format_select
from .all_rules import RulesInForce


def write_changes(job, changes):
    for name, value in changes.items():
        if value is None and isinstance(job.Resource_List[name], numbers.Integral):
            # Newer versions make 0 of a number that is set to None.
            delattr(job.Resource_List, name)
        elif name in ("select", "place") and value:
            job.Resource_List[name] = getattr(pbs, name)(value)
        else:
            job.Resource_List[name] = {"True": True, "False": False}.get(value, value)


def reservation_of(queue):
    reservation = pbs.server().resv(queue)
    return reservation and (str(reservation.resv_nodes or ""), all_of(reservation.Resource_List))


def submit(policies, event, submitted, request):
    for rules in policies.rules:
        rules.check(request.resources, event.requestor)
    policies.submit(request)
    for warning in request.warnings:
        pbs.logmsg(pbs.LOG_WARNING, "%s@%s %s" % (event.requestor, event.requestor_host, warning))
    write_changes(submitted, request.changes)


def job_submitted(policies, event):
    job, queue = event.job, queue_name(event.job.queue) or queue_name(pbs.server().default_queue)
    owner = owner_of(job, "%s@%s" % (event.requestor, event.requestor_host))
    request = policies.request_of(all_of(job.Resource_List), queue, owner, subjobs_of(job))
    submit(policies, event, job, request)
    for rules in policies.rules:
        rules.on_submitted_job(job, request, policies.router)


def is_for_maintenance(policies, event, request):
    """`pbs_rsub --hosts`, which a hook can tell only by its shape. The jobs in it still meet the policies."""
    if request.resources.get("place") != "exclhost":
        return False
    if any(sorted(request.values(index)) != ["host", "ncpus"] for index in request.indexes()):
        return False
    requestor, server = Owner(event.requestor, event.requestor_host), policies.router.attributes("")
    return is_listed_as("managers", requestor, server) or is_listed_as("operators", requestor, server)


def reservation_submitted(policies, event):
    request = policies.request_of(all_of(event.resv.Resource_List), "")
    if not is_for_maintenance(policies, event, request):
        submit(policies, event, event.resv, request)


def reservation_altered(policies, event):
    """PBS takes only chunks that the reservation has, letter for letter, so each gets its marks again."""
    select = all_of(event.resv.Resource_List).get("select")
    if not select:
        return
    marks = policies.settings["marks"]
    new = policies.request_of({"select": select}, "")
    old = policies.request_of({"select": all_of(event.resv_o.Resource_List).get("select", "1")}, "")
    chunks_by_rest = {}  # type: dict[tuple, list[int]]
    for index in old.indexes():
        rest = tuple(sorted(pair for pair in old.values(index).items() if pair[0] not in marks))
        chunks_by_rest.setdefault(rest, []).append(index)
    for index in new.indexes():
        given = new.values(index)
        for other in chunks_by_rest.get(tuple(sorted(pair for pair in given.items() if pair[0] not in marks)), []):
            if all(old.values(other).get(name, "").lower() == text.lower() for name, text in given.items()):
                new.chunks[index][1] = old.chunks[other][1]
                break
    write_changes(event.resv, {"select": format_select(new.chunks)})


def job_altered(policies, event):
    new, old = all_of(event.job.Resource_List), event.job_o
    if not new and not policies.settings.get("relayed"):
        return
    listed = all_of(old.Resource_List)
    for rules in policies.rules:
        rules.check(new, str(old.euser or event.requestor))
        rules.on_altered_job(event.job, old, listed, new)
    write_changes(event.job, policies.alter(listed, new, queue_name(old.queue), owner_of(old), subjobs_of(old)))


def job_moved(policies, event):
    job, router, source = event.job, policies.router, queue_name(event.src_queue)
    defaults = defaults_in(router.attributes(source), router.attributes(""))
    resources = given_resources(policies.table, all_of(job.Resource_List), defaults)
    policies.move(policies.request_of(resources, queue_name(job.queue), owner_of(job), subjobs_of(job)), source)


def main(settings):
    event, policies = pbs.event(), RulesInForce(settings, Router(attributes_of), reservation_of)
    handlers = {
        pbs.QUEUEJOB: job_submitted,
        pbs.MODIFYJOB: job_altered,
        pbs.MOVEJOB: job_moved,
        pbs.RESVSUB: reservation_submitted,
    }
    try:
        # Older versions have no name for the last event.
        handlers.get(event.type, reservation_altered)(policies, event)
    except Refused as refusal:
        event.reject(str(refusal))
