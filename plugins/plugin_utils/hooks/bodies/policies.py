"""All that the collection's policies do to a request. The submission hook and `explain` share it."""

from .fabrics import apply_fabrics
from .fence import apply_fence
from .job_request import Request
from .routing import Route


def request_of(settings, resources, queue):
    asks = any(name in resources for name in ["select", "nodes"] + settings["host_resources"])
    return Request(
        resources if asks else dict(settings["default_requests"].get(queue, {}), **resources),
        queue,
        settings["host_resources"],
    )


def apply_policies(settings, request, may_route, asked, look_up):
    """Whether the request used the legacy vntype. Raises Refused. `asked` and `look_up` are as for a Route."""
    used_legacy = bool(settings["fence"]) and apply_fence(settings["fence"], request)
    if settings["fabrics"]:
        is_routed = request.queue in settings["fabrics"]["other_routers"]
        queues = Route(request, asked, look_up).queues if is_routed else []
        apply_fabrics(settings["fabrics"], request, may_route, queues or [request.queue])
    return used_legacy
