"""Which fabrics a job names, and fits. A fabric is {"name", "names", "kinds"}; a kind is [number of hosts, their resources]."""

from ....request.chunks import in_set, is_true, number

# The server waits for the hook, so a request with more unlike chunks than this is judged more coarsely.
MOST_SHAPES = 32


def fabric_names(settings):
    return [fabric["name"] for fabric in settings["fabrics"]]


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


def shape_of(settings, chunk):
    """What a chunk needs of a host, as (resource, kind, value) rows. Like chunks have the same."""
    shape = []
    for name, kind in sorted(settings["resources"].items()):
        asked = chunk.get(name, settings["chunk_defaults"].get(name))
        if asked is not None:
            shape.append((name, kind, (number(asked) or 0) if kind == "amount" else asked))
    return tuple(shape)


def counted_shapes(settings, request):
    """A (shape, number of such chunks) for each shape, in the order of the request."""
    shapes = []
    counts = {}  # type: dict[tuple[object, ...], int]
    names = sorted(settings["resources"])
    for index in compute_chunks(settings, request):
        chunk = request.values(index)
        asked = tuple(map(chunk.get, names))
        if asked not in counts:
            shapes.append((shape_of(settings, chunk), asked))
        counts[asked] = counts.get(asked, 0) + request.chunks[index][0]
    return [(shape, counts[asked]) for shape, asked in shapes]


def chunks_on_host(shape, host):
    """How many such chunks a host has room for."""
    room = 1 << 30
    for name, kind, asked in shape:
        has = host.get(name)
        if kind == "amount":
            room = min(room, int((has or 0) // asked)) if asked else room
        elif kind == "values" and asked not in (has or ()):
            return 0
        elif kind == "boolean" and host.get(name, False) not in (None, is_true(asked)):
            return 0
    return room


def least_of(shapes):
    """One shape that asks for no more than any of these, with their number."""
    amounts = [dict((name, asked) for name, kind, asked in shape if kind == "amount") for shape, _ in shapes]
    least = tuple((name, "amount", min(each.get(name, 0) for each in amounts)) for name in amounts[0])
    return least, sum(count for _, count in shapes)


def take(request, shapes, kinds):
    """The hosts left of `kinds` once the job has its own, or None if it does not fit."""
    if len(shapes) > MOST_SHAPES:
        if not all(any(chunks_on_host(shape, host) for _, host in kinds) for shape, _ in shapes):
            return None
        shapes = [least_of(shapes)]
    apart = request.form == "nodes" or "scatter" in request.resources.get("place", "").split(":")
    for shape, wanted in shapes:
        left = []
        for hosts, host in kinds:
            each = min(chunks_on_host(shape, host), 1 if apart else wanted)
            used = min(hosts, (wanted + each - 1) // each) if each else 0
            placed = min(wanted, used * each)
            wanted -= placed
            left.append([hosts - used, host])
            if used and not apart:
                left += [[used - 1, less(host, shape, each)], [1, less(host, shape, placed - (used - 1) * each)]]
        if wanted:
            return None
        kinds = [kind for kind in left if kind[0]]
    return kinds


def less(host, shape, times):
    host = dict(host)
    for name, kind, asked in shape:
        if kind == "amount" and name in host:
            host[name] -= times * asked
    return host


def fitting_fabrics(views, request, names):
    """Those that serve the job in each queue that it may end up in, or else in one of them."""
    fits = []
    for view in views:
        shapes = counted_shapes(view, request)
        fitting = [fabric for fabric in view["fabrics"] if take(request, shapes, fabric["kinds"]) is not None]
        fits.append(set(fabric["name"] for fabric in fitting))
    found = set.intersection(*fits) & set(names) or set.union(*fits)
    return sorted((name for name in names if name in found), key=lambda name: name != request.preferred)


def fits_outside(view, request):
    return take(request, counted_shapes(view, request), view["outside"]) is not None


def why_unfit(view, request, names):
    fabrics = [fabric for fabric in view["fabrics"] if fabric["name"] in names]
    for chunk in map(request.values, compute_chunks(view, request)):
        shape = shape_of(view, chunk)
        if not any(chunks_on_host(shape, host) for fabric in fabrics for _, host in fabric["kinds"]):
            text = ":".join("%s=%s" % pair for pair in sorted(dict(view["chunk_defaults"], **chunk).items()))
            return ": no node of %s can serve a chunk of %s" % (" or ".join(names), text)
    sizes = ("%s has %d nodes" % (fabric["name"], sum(hosts for hosts, _ in fabric["kinds"])) for fabric in fabrics)
    return " (%s), and no job gets nodes of two" % ", ".join(sizes)
