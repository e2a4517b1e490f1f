"""Where the mover would take a job that cannot start where it is."""

from collections.abc import Iterator
from typing import Any

from ...request.job import Job
from ...request.routing import Router
from ...request.spellings import Request
from ...request.text import is_true
from .hook_code.choice import fabric_names
from .hook_code.moving import ANY_FABRIC, unpin


def after_a_move(settings: dict[str, Any], request: Request, queue: str, router: Router) -> Iterator[Job]:
    """`settings` are the submission hook's, and `request` is as that left it."""
    fabrics = settings.get("fabrics") or {}
    if not fabrics.get("has_mover") or not is_true(request.resources.get(ANY_FABRIC)):
        return
    order = fabric_names(fabrics)
    pinned = [index for index in request.indexes() if any(is_true(request.values(index).get(name)) for name in order)]
    unpin(order, request)
    for name in order:
        if queue in order and router.takes(request, name):
            yield router.job_in(request, name)
        elif pinned and not any(name in request.values(index) for index in pinned):
            other = Request(request.table, request.resources, queue)
            unpin(order, other)
            for index in pinned:
                other.put(index, name, "True")
            yield router.job_in(other, queue)
