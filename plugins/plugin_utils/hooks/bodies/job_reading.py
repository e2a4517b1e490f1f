"""Reads requests from PBS's objects."""

from .resource_values import value_of


def resources_of(settings, job):
    """Only the resources that the policies look at, as text."""
    names = ["select", "nodes", "place", "any_fabric"] + settings["host_resources"] + sorted(settings["switches"])
    found = ((name, value_of(job.Resource_List, name)) for name in names)
    return dict((name, str(value)) for name, value in found if value is not None)


def queue_name(queue):
    return str(getattr(queue, "name", None) or queue or "").partition("@")[0]
