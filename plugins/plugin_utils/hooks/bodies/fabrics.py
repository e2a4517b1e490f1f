"""Keeps each job on one fabric. A fabric is {"name", "names", "kinds"}; a kind is [number of hosts, their resources]."""

from .job_request import Refused, in_set, is_reservation, is_true, number

ANY_FABRIC = "any_fabric"
LOGIN = "login"


def as_seen_from(settings, queue):
    """A queue may have chunk defaults of its own, and vnodes tied to it."""
    return dict(settings, **settings["views"].get(queue, {}))


def is_login(settings, chunk):
    named = [chunk[key] for key in ("host", "vnode") if key in chunk]
    return chunk.get("vntype") == "cray_login" or any(in_set(name, settings["logins"]) for name in named)


def compute_chunks(settings, request):
    return [index for index in request.indexes() if not is_login(settings, request.values(index))]


def named_fabrics(settings, chunk):
    named = [chunk[key] for key in ("host", "vnode") if key in chunk]
    return [
        fabric["name"]
        for fabric in settings["fabrics"]
        if chunk.get("fabric") == fabric["name"]
        or is_true(chunk.get(fabric["name"].lower()))
        or any(in_set(name, fabric["names"]) for name in named)
    ]


def chunks_on_host(settings, chunk, host):
    """How many such chunks a host has room for."""
    room = 1 << 30
    for name, kind in settings["resources"].items():
        asked, has = chunk.get(name, settings["chunk_defaults"].get(name)), host.get(name)
        if asked is None:
            continue
        if kind == "amount":
            room = min(room, int((has or 0) // number(asked))) if number(asked) else room
        elif kind == "values" and asked not in (has or ()):
            return 0
        elif kind == "boolean" and host.get(name, False) not in (None, is_true(asked)):
            return 0
    return room


def take(settings, request, kinds):
    """The hosts left of `kinds` once the job has its own, or None if it does not fit."""
    kinds = [list(kind) for kind in kinds]
    apart = request.form == "nodes" or "scatter" in request.resources.get("place", "").split(":")
    for index in compute_chunks(settings, request):
        wanted, chunk, left = request.chunks[index][0], request.values(index), []
        for hosts, host in kinds:
            each = min(chunks_on_host(settings, chunk, host), 1 if apart else wanted)
            used = min(hosts, (wanted + each - 1) // each) if each else 0
            placed = min(wanted, used * each)
            wanted -= placed
            left.append([hosts - used, host])
            if used and not apart:
                left += [
                    [used - 1, less(settings, host, chunk, each)],
                    [1, less(settings, host, chunk, placed - (used - 1) * each)],
                ]
        if wanted:
            return None
        kinds = [kind for kind in left if kind[0]]
    return kinds


def less(settings, host, chunk, times):
    host = dict(host)
    for name in (name for name in host if settings["resources"].get(name) == "amount"):
        host[name] -= times * (number(chunk.get(name, settings["chunk_defaults"].get(name))) or 0)
    return host


def pin(settings, request, name):
    for index in compute_chunks(settings, request):
        for fabric in settings["fabrics"]:
            if name is None or name == fabric["name"]:
                request.put(index, fabric["name"], str(name is not None))


def apply_fabrics(settings, request, may_route):
    """A fabric's queue confines its jobs through default_chunk; in any other queue each chunk is pinned."""
    settings = as_seen_from(settings, request.queue)
    fabrics = dict((fabric["name"], fabric) for fabric in settings["fabrics"])
    order = [fabric["name"] for fabric in settings["fabrics"]]
    compute = compute_chunks(settings, request)
    named = set(name for index in compute for name in named_fabrics(settings, request.values(index)))
    named.update([request.queue] if request.queue in fabrics else [])
    if len(named) > 1:
        raise Refused("a job runs on one fabric, and this one names %s" % " and ".join(sorted(named)))
    routed = request.queue == settings["routing_queue"]
    chunk_count = sum(request.chunks[index][0] for index in compute)
    # A reservation was kept to one fabric when it was made, and a single chunk cannot have two.
    if not routed and request.queue not in fabrics and (chunk_count < 2 or is_reservation(request.queue)):
        return
    fitting = [
        name
        for name in order
        if (name in named or not named) and take(settings, request, fabrics[name]["kinds"]) is not None
    ]
    outside = (
        not (named or routed) and request.form == "select" and take(settings, request, settings["outside"]) is not None
    )
    if not fitting and not outside:
        sizes = ", ".join(
            "%s has %d nodes" % (name, sum(hosts for hosts, _ in fabrics[name]["kinds"]))
            for name in order
            if name in named or not named
        )
        raise Refused("the job fits no single fabric that it may use (%s), and no job gets nodes of two" % sizes)
    if routed or request.queue in fabrics:
        for index in set(request.indexes()) - set(compute):
            request.put(index, "fabric", LOGIN)
        if routed and may_route:
            request.queue = fitting[0]
        elif routed:
            raise Refused("name one of the queues %s" % ", ".join(order))
    else:
        pin(settings, request, fitting[0] if fitting else None)
    if not named and fitting and may_route:
        request.changes[ANY_FABRIC] = "True"
