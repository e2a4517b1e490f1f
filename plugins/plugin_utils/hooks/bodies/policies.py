"""All that the collection's policies do to a request. The submission hook and `explain` share it."""

from .fabrics import apply_fabrics
from .fence import apply_fence
from .job_request import Request


def request_of(settings, resources, queue):
    asks = any(name in resources for name in ["select", "nodes"] + settings["host_resources"])
    return Request(
        resources if asks else dict(settings["default_requests"].get(queue, {}), **resources),
        queue,
        settings["host_resources"],
    )


def apply_policies(settings, request, may_route):
    """Whether the request used the legacy vntype. Raises Refused."""
    used_legacy = bool(settings["fence"]) and apply_fence(settings["fence"], request)
    if settings["fabrics"]:
        apply_fabrics(settings["fabrics"], request, may_route)
    return used_legacy
