"""Reads jobs, queues and the server from PBS's objects."""

import re

import pbs

from ..hooks.hook_code.groups import is_in_group
from ..hooks.hook_code.resource_values import value_of
from .access import Owner
from .routing import COUNTING_LIMITS
from .text import count_indices

SHARED_TABLES = ("resources_default", "resources_max", "resources_available", "default_chunk")
SERVER_ATTRIBUTES = ("server_host", "flatuid", "managers", "operators", "node_group_enable", "node_group_key")
QUEUE_ATTRIBUTES = COUNTING_LIMITS + tuple(
    """enabled started route_destinations from_route_only max_array_size node_group_key require_cred_enable
    acl_host_enable acl_hosts acl_user_enable acl_users acl_group_enable acl_groups""".split()
)


def texts_of(resources, names):
    found = ((name, value_of(resources, name)) for name in names)
    return dict((name, str(value)) for name, value in found if value is not None)


def all_of(resources):
    """keys() is empty until a value has been read, so the names come from the printed form."""
    return texts_of(resources, re.findall(r"(?:^|,)([\w-]+)=", str(resources)))


def queue_name(queue):
    return str(getattr(queue, "name", None) or queue or "").partition("@")[0]


def attributes_of(name):
    """What the model of a request reads of a queue or, for "", of the server."""
    holder = pbs.server().queue(name) if name else pbs.server()
    if not holder:
        return {}
    # So that a queue with nothing set is not taken for one that does not exist.
    values = {"enabled": "False"} if name else {}
    for attribute in QUEUE_ATTRIBUTES if name else SERVER_ATTRIBUTES:
        value = getattr(holder, attribute, None)
        if value is not None and str(value):
            values[attribute] = str(value)
    for table in SHARED_TABLES + (("resources_min",) if name else ()):
        values.update((table + "." + key, text) for key, text in all_of(getattr(holder, table)).items())
    return values


def owner_of(job, requestor=""):
    """A job that is being submitted has no Job_Owner yet, and then `requestor` is its owner."""
    name, _, host = str(job.Job_Owner or requestor).partition("@")
    if not job.euser and job.User_List:
        return Owner(name, host)
    return Owner(name, host, lambda group: is_in_group(str(job.euser or name), group))


def subjobs_of(job):
    return count_indices(str(job.array_indices_submitted or ""))
