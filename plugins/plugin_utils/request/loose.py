"""Gives a request that has no select the one that PBS would make of it.

Before OpenPBS 22 the scheduler compares a job-wide boolean with the queue's and the server's, where it is unset, so a
job with xeon_phi=True outside a select never runs.
"""

from .chunks import format_select, is_true


def loose_part(settings, resources):
    return dict((name, resources[name]) for name in settings["host_resources"] if name in resources)


def replace_by_select(request, chunk):
    quoted = [
        (name, ("'%s'" if '"' in text else '"%s"') % text if set(text) & set("\"'+:=(),") else text)
        for name, text in sorted((name, text.strip("'\"")) for name, text in chunk.items())
    ]
    request.changes.update((name, None) for name, _ in request.chunks[0][1])
    request.changes["select"] = format_select([[1, quoted]])


def needs_select(settings, request):
    # PBS refuses a place without a select, and still should.
    if request.form != "loose" or settings["job_wide_booleans"] or "place" in request.resources:
        return False
    return any(is_true(request.values(0).get(name.lower())) for name in settings["marks"])


def give_select(settings, request, defaults):
    chunk = loose_part(settings, defaults)
    chunk.update(request.chunks[0][1])
    replace_by_select(request, chunk)
    if request.queue:  # which a reservation lacks
        request.changes["place"] = "pack"
