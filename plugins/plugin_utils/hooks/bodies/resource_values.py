"""Reads a resource of a job or a vnode."""


def value_of(resources, name):
    """None if it is unset. PBS raises for one that is not defined, as when an admin has deleted it."""
    try:
        return resources[name]
    except AttributeError:
        return None
