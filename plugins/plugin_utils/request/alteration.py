"""What the owner of a queued job asked for, and what that becomes by a qalter. PBS shows it mixed with defaults."""

from .spellings import NODES, SELECT, Request, chunks_of_nodes
from .text import number


def select_of(table, resources):
    """PBS keeps a select for every request, however it was spelled."""
    return Request(table, {SELECT: resources.get(SELECT) or "1"}, "")


def given_resources(table, listed, defaults):
    """Of a job's Resource_List. A job-wide value that equals one of `defaults` is taken for that default."""
    given = dict(
        (name, text)
        for name, text in listed.items()
        if not table.is_per_host(name) and name != "nodect"
        if name in (SELECT, NODES, "place") or not is_same_value(text, defaults.get(name))
    )
    if NODES not in given:
        return given
    # Beside nodes=, ncpus and mem count only if they were given, and then they show in the select.
    chunk = select_of(table, listed).values(0)
    if "mem" in chunk and "mem" in listed:
        given["mem"] = listed["mem"]
    if "ncpus" in listed and chunk.get("ncpus") != dict(chunks_of_nodes(table, {NODES: given[NODES]})[0][1])["ncpus"]:
        given["ncpus"] = listed["ncpus"]
    for name in (SELECT, "place"):
        given.pop(name, None)
    return given


def is_same_value(one, other):
    return one == other or (number(one) is not None and number(one) == number(other))


def resources_after(table, old, new, defaults):
    """None for host resources beside a select of several chunks, which PBS refuses or ignores."""
    kept = given_resources(table, old, defaults)
    if SELECT in new:
        kept = dict((name, text) for name, text in kept.items() if name != NODES and not table.is_per_host(name))
        kept["place"] = old.get("place", "")
    elif NODES in new or (table.host_part(new) and NODES not in old):
        before = select_of(table, old)
        kept.pop(SELECT, None)
        kept.pop("place", None)
        if NODES not in new and [count for count, _ in before.chunks] != [1]:
            return None
        if NODES not in new:
            kept.update(before.values(0))
    return dict((name, text) for name, text in dict(kept, **new).items() if text)
