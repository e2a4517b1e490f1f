"""What a job will ask for after a qalter, which names only the resources that change."""

from .chunks import select_of
from .loose import loose_part


def resources_after(settings, old, new):
    """None for host resources beside a select of several chunks, which PBS refuses or ignores."""
    loose = {} if "select" in new else loose_part(settings, new)
    if "nodes" in new or (loose and "nodes" in old):
        kept = dict((name, value) for name, value in old.items() if name != "select")
    elif loose:
        before = select_of(old)
        if [count for count, _ in before.chunks] != [1]:
            return None
        chunk = before.values(0)
        kept = dict((name, chunk[name.lower()]) for name in settings["host_resources"] if name.lower() in chunk)
    else:
        kept = dict((name, old[name]) for name in ("select", "place") if name in old)
    return dict(kept, **new)


def was_given_select(settings, old):
    """A mark that is in the chunk, but not job-wide, is in a select beside which PBS takes no host resource."""
    chunk = select_of(old).values(0)
    return any(name.lower() in chunk and name not in old for name in settings["marks"])
