"""Reads requests, and the queues that they go to, from PBS's objects."""

import re

import pbs

from ..hooks.hook_code.resource_values import value_of
from .routing import GATES


def texts_of(resources, names):
    found = ((name, value_of(resources, name)) for name in names)
    return dict((name, str(value)) for name, value in found if value is not None)


def all_of(resources):
    """keys() is empty until a value has been read, so the names come from the printed form."""
    return texts_of(resources, re.findall(r"(?:^|,)([\w-]+)=", str(resources)))


def queue_name(queue):
    return str(getattr(queue, "name", None) or queue or "").partition("@")[0]


def attributes_of(name):
    """What bears on defaults and routing, of a queue or, for "", of the server."""
    owner = pbs.server().queue(name) if name else pbs.server()
    if not owner:
        return {}
    values = {}
    if name:
        values = {"enabled": str(bool(owner.enabled)), "route_destinations": str(owner.route_destinations or "")}
        values.update((gate, "True") for gate in GATES if str(getattr(owner, gate) or "") not in ("", "0", "False"))
    for attribute in ("resources_default", "resources_max") + (("resources_min",) if name else ()):
        values.update((attribute + "." + key, text) for key, text in all_of(getattr(owner, attribute)).items())
    return values
