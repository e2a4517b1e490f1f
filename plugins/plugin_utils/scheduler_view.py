"""The scheduler's configuration, in the terms of the model in request/."""

from collections.abc import Iterable
from typing import Any

from .request.hosts import AMOUNT_KIND, BOOLEAN_KIND, VALUES_KIND
from .request.text import number
from .state.catalog import unset_first
from .state.model import AVAILABLE, Resource, Values, items
from .state.sched_config import SchedConfig
from .state.schema import Schema
from .state.values import is_amount
from .state.versions import Version


def definitions(resources: Iterable[Resource]) -> dict[str, str]:
    """For a ResourceTable."""
    return {resource.name: resource.definition for resource in resources}


def kind_for_fit(resource: Resource) -> str:
    """Empty for those that only tell the MoM what to do."""
    if resource.name in ("mpiprocs", "ompthreads", "nchunk"):
        return ""
    if resource.type == "boolean":
        return BOOLEAN_KIND
    return AMOUNT_KIND if is_amount(resource.type) else VALUES_KIND


def scheduler_options(config: SchedConfig, sched: Values, version: Version) -> dict[str, Any]:
    endless = config.settings.get("resource_unset_infinite", [])
    return {
        "resource_unset_infinite": [name for setting in endless for name in items(setting.value)],
        "do_not_span_psets": sched.get("do_not_span_psets") == "True",
        "only_explicit_psets": sched.get("only_explicit_psets") == "True",
        "has_node_buckets": version.has_node_buckets,
        "groups_other_queues_vnodes": not version.groups_a_queues_own_vnodes,
    }


def in_scheduler_order(vnodes: dict[str, Values], config: SchedConfig, schema: Schema, version: Version) -> list[str]:
    """The order in which the scheduler tries them."""
    names = list(vnodes)
    for setting in reversed(config.settings.get("node_sort_key", [])):
        key, direction, *_ = [*setting.value.split(), "", ""]
        resource, unset = schema.find(key), 0.0
        if key == "sort_priority":
            attribute = "Priority"
        elif resource and is_amount(resource.type):
            attribute = AVAILABLE + resource.name
            if unset_first(version) == "HIGH" and resource.consumable:
                unset = float("inf")
        else:
            continue
        texts = {vnode.get(attribute) for vnode in vnodes.values()}
        ranks = {text: unset if text is None else number(text) or 0 for text in texts}
        names.sort(key=lambda name: ranks[vnodes[name].get(attribute)], reverse=direction.upper() == "HIGH")
    return names
