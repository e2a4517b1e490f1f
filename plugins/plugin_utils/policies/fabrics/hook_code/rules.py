"""Keeps each job on one fabric."""

from ....request.chunks import Refused, is_reservation, is_true
from ...hook_code.rules import Rules
from .fitting import as_seen_from, compute_chunks, fabric_names, fits_outside, fitting_fabrics, named_fabrics, why_unfit

ANY_FABRIC = "any_fabric"
LOGIN = "login"


def pin(settings, request, name):
    for index in compute_chunks(settings, request):
        for fabric in settings["fabrics"]:
            if name is None or name == fabric["name"]:
                request.put(index, fabric["name"], str(name is not None))


def unpin(settings, request):
    """Returns the fabric that it was pinned to."""
    order, pinned = fabric_names(settings), None
    for index, (_, pairs) in enumerate(request.chunks):
        pinned = pinned or next((name for name, value in pairs if name in order and is_true(value)), None)
        request.replace(index, [pair for pair in pairs if pair[0] not in order])
    return pinned


def apply_fabrics(settings, request, may_route, queues):
    """A fabric's queue confines its jobs through default_chunk; in any other queue each chunk is pinned.

    `queues` are those in which the job may end up.
    """
    views = [as_seen_from(settings, queue) for queue in queues]
    order = fabric_names(settings)
    compute = compute_chunks(settings, request)
    named = set(name for index in compute for name in named_fabrics(settings, request.values(index)))
    named.update(queue for queue in queues if queue in order and len(queues) == 1)
    if len(named) > 1:
        raise Refused("a job runs on one fabric, and this one names %s" % " and ".join(sorted(named)))
    routed = request.queue == settings["routing_queue"]
    chunk_count = sum(request.chunks[index][0] for index in compute)
    # A reservation was kept to one fabric when it was made, and a single chunk cannot have two.
    if not routed and request.queue not in order and (chunk_count < 2 or is_reservation(request.queue)):
        return
    allowed = [name for name in order if name in named or not named]
    fitting = fitting_fabrics(views, request, allowed)
    may_go_outside = not (named or routed) and request.form == "select"
    if not fitting and not (may_go_outside and fits_outside(views[0], request)):
        raise Refused("the job fits no single fabric that it may use" + why_unfit(views[0], request, allowed))
    if routed or request.queue in order:
        for index in set(request.indexes()) - set(compute):
            request.put(index, "fabric", LOGIN)
        if routed and may_route:
            request.queue = fitting[0]
        elif routed:
            raise Refused("name one of the queues %s" % ", ".join(order))
    else:
        pin(settings, request, fitting[0] if fitting else None)
    if not named and fitting and may_route:
        request.changes[ANY_FABRIC] = "True"


class FabricRules(Rules):
    key = "fabrics"

    def placing_resources(self):
        return [ANY_FABRIC]

    def apply(self, request, may_route, find_route):
        queues = find_route().queues if request.queue in self.settings["other_routers"] else []
        apply_fabrics(self.settings, request, may_route, queues or [request.queue])

    def before_alteration(self, request, old, new, request_of_resources):
        """While a job has any_fabric, its pin is ours to choose again. That ends when its owner names a fabric."""
        if not is_true(old.get(ANY_FABRIC)) or ANY_FABRIC in new:
            return False
        if request.form == "select" and "select" not in new:
            request.preferred = unpin(self.settings, request)
        elif any(named_fabrics(self.settings, request.values(index)) for index in request.indexes()):
            request.changes[ANY_FABRIC] = "False"
        return False

    def before_move(self, request, source_queue):
        request.preferred = source_queue
        is_free_to_move = request.queue in fabric_names(self.settings) and is_true(request.resources.get(ANY_FABRIC))
        if is_free_to_move and unpin(self.settings, request):
            pin(self.settings, request, request.queue)
