"""Where PBS will route a job, and with which defaults. `look_up` gives a queue's attributes, or for "" the server's."""

from .chunks import number

# What else than its limits can turn a job away from a queue.
GATES = ("acl_user_enable", "acl_group_enable", "acl_host_enable", "max_queuable", "max_queued", "max_queued_res")


def table(values, name):
    return dict((key.partition(".")[2], text) for key, text in values.items() if key.startswith(name + "."))


def is_beyond(asked, limit):
    """PBS compares strings with limits too, and sites route by that."""
    amounts = [number(asked), number(limit)]
    return asked > limit if None in amounts else amounts[0] > amounts[1]


def takes(queue, asked):
    most, least = table(queue, "resources_max"), table(queue, "resources_min")
    return queue.get("enabled") == "True" and not any(
        (name in most and is_beyond(text, most[name])) or (name in least and is_beyond(least[name], text))
        for name, text in asked.items()
    )


def defaults_in(queue, server):
    """A limit is also the default of last resort."""
    defaults = {}
    for name in ("resources_max", "resources_default"):
        for values in (server, queue):
            defaults.update(table(values, name))
    return defaults


def admitting(look_up, server, name, totals, passed=()):
    """Each execution queue whose limits admit the job: its name, its attributes, and whether nothing else can refuse."""
    queue = look_up(name)
    if not takes(queue, dict(defaults_in(queue, server), **totals)):
        return
    is_sure = not passed or not any(queue.get(gate, "False") != "False" for gate in GATES)
    if not queue.get("route_destinations"):
        yield name, queue, is_sure
        return
    for other in queue["route_destinations"].split(","):
        if other not in passed and "@" not in other:
            for found, values, is_found_sure in admitting(look_up, server, other, totals, passed + (name,)):
                yield found, values, is_sure and is_found_sure


def totals_of(request, asked):
    sums = {"nodect": sum(count for count, _ in request.chunks)}
    summed = [] if request.form == "loose" else request.chunks
    for count, pairs in summed:
        for name, text in dict({"ncpus": "1"}, **dict(pairs)).items():
            if number(text) is not None:
                sums[name] = sums.get(name, 0) + count * number(text)
    return dict(asked, **dict((name, "%d" % total) for name, total in sums.items()))


class Route(object):
    """The queues in which a job may end up, and the defaults on which they agree. `asked` is its whole Resource_List."""

    def __init__(self, request, asked, look_up):
        server, choices, self.queues = look_up(""), [], []
        found = admitting(look_up, server, request.queue, totals_of(request, asked)) if request.queue else ()
        for name, queue, is_sure in found:
            self.queues.append(name)
            choices.append(set(defaults_in(queue, server).items()))
            if is_sure:
                break
        self.defaults = dict(set.intersection(*choices)) if choices else defaults_in({}, server)
