"""The resources that PBS will give a job by default. `look_up` gives a queue's attributes, or for "" the server's."""

from .job_request import number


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


def destination(look_up, server, name, asked, passed=()):
    """The attributes of the execution queue in which the job will end up, judged by limits alone."""
    queue = look_up(name)
    if not takes(queue, dict(defaults_in(queue, server), **asked)):
        return None
    if not queue.get("route_destinations"):
        return queue
    for other in queue["route_destinations"].split(","):
        found = (
            other not in passed and "@" not in other and destination(look_up, server, other, asked, passed + (name,))
        )
        if found:
            return found
    return None


def defaults_for(request, asked, look_up):
    """`asked` is all of the job's Resource_List, on which its routing depends."""
    server, totals = look_up(""), dict(asked, nodect=str(sum(count for count, _ in request.chunks)))
    queue = request.queue and destination(look_up, server, request.queue, totals)
    return defaults_in(queue or {}, server)
