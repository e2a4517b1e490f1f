"""The resources that PBS will give a job by default. `look_up` gives a queue's attributes, or for "" the server's."""

from .job_request import number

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


def destinations(look_up, server, name, asked, passed=()):
    """The attributes of each execution queue whose limits admit the job, and whether nothing else can keep it out."""
    queue = look_up(name)
    if not takes(queue, dict(defaults_in(queue, server), **asked)):
        return
    is_sure = not passed or not any(queue.get(gate, "False") != "False" for gate in GATES)
    if not queue.get("route_destinations"):
        yield queue, is_sure
        return
    for other in queue["route_destinations"].split(","):
        if other not in passed and "@" not in other:
            for found, is_found_sure in destinations(look_up, server, other, asked, passed + (name,)):
                yield found, is_sure and is_found_sure


def defaults_for(request, asked, look_up):
    """Those on which all the queues agree that routing may choose. `asked` is all of the job's Resource_List."""
    server, totals = look_up(""), dict(asked, nodect=str(sum(count for count, _ in request.chunks)))
    choices = []
    for queue, is_sure in destinations(look_up, server, request.queue, totals) if request.queue else ():
        choices.append(set(defaults_in(queue, server).items()))
        if is_sure:
            break
    return dict(set.intersection(*choices)) if choices else defaults_in({}, server)
