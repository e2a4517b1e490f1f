"""Reads a resource of a job or a vnode."""

# Set on a vnode by the job switches' hook, for the restart guard.
FAILED_STOP = "hpcops_failed_stop"


def value_of(resources, name):
    """None if it is unset. PBS raises for one that is not defined, as when an admin has deleted it."""
    try:
        return resources[name]
    except AttributeError:
        return None
