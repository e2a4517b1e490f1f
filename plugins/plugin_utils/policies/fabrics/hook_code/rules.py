"""Keeps each job on one fabric.

A fabric's queue confines its jobs through its default_chunk. In any other queue each chunk is pinned. PBS itself routes
the job; may_use_FABRIC=no is below that queue's resources_min, and so makes PBS pass over it.
"""

from ....request.alteration import select_of
from ....request.hosts import Hosts
from ....request.names import is_reservation
from ....request.obstacles import Refused
from ....request.routing import check_limits
from ....request.spellings import ALTERED, MOVED, NODES, SELECT
from ....request.text import format_select, is_true
from ...hook_code.rules import Rules
from .choice import LOGIN, MOVING, OUTSIDE, Choice, fabric_names, reserved_fabrics
from .moving import ANY_FABRIC, DONE, MAY_USE, NEXT_SELECT, barred_by_marks, owners_account, pin, unpin


class FabricRules(Rules):
    key = "fabrics"

    def placing_resources(self):
        return [ANY_FABRIC]

    def apply(self, request, router):
        order = fabric_names(self.settings)
        if not self._is_concerned(request, router, order):
            return
        if request.event == ALTERED:
            for name in order:
                request.resources.pop(MAY_USE + name, None)
        old_pin = unpin(order, request) if self._is_pin_ours(request, order) else None
        Placing(self.settings, request, router, old_pin).apply()

    def _is_pin_ours(self, request, order):
        """While a job has any_fabric, its pin is ours to choose again. In a fabric's queue we give none."""
        if not is_true(request.resources.get(ANY_FABRIC)) or (request.source_queue or request.queue) in order:
            return False
        if request.event == MOVED:
            # The mover takes it off a job in a reservation.
            return not (request.reservation and self.settings["has_mover"])
        # The mover gives a new pin together with any_fabric.
        return request.event == ALTERED and not set(request.new) & set([SELECT, NODES, ANY_FABRIC])

    def _is_concerned(self, request, router, order):
        if all(request.values(index).get("fabric") in (MOVING, LOGIN) for index in request.indexes()):
            return False
        is_one_chunk = [count for count, _ in request.chunks] == [1]
        if not is_one_chunk or ANY_FABRIC in request.resources or request.queue in order:
            return True
        return router.is_routing(request.queue)


class Placing(object):
    """Gives one request its fabric."""

    def __init__(self, settings, request, router, old_pin):
        self.settings, self.request, self.router, self.old_pin = settings, request, router, old_pin
        self.choice = Choice(settings, Hosts(settings["hosts"]), request, router)
        self.order = self.choice.order
        self.had_any_fabric = is_true(request.resources.get(ANY_FABRIC))

    def apply(self):
        request, choice = self.request, self.choice
        is_free = self.had_any_fabric and request.event == ALTERED and choice.named != set([request.queue])
        named = choice.named | set([request.queue] if request.queue in self.order and not is_free else [])
        if len(named) > 1:
            names = sorted(name.replace(OUTSIDE, "a node on no fabric") for name in named)
            raise Refused("a job runs on one fabric, and this one names %s" % " and ".join(names))
        if request.queue in self.order:
            # One that now names another fabric keeps any_fabric until the mover has taken it there.
            self._write_marks(self._enter_fabrics_queue(is_free))
            return
        if self.router.is_routing(request.queue):
            is_free = self._enter_routing_queue()
        elif is_reservation(request.queue):
            is_free = self._enter_reservation()
        else:
            is_free = self._pin_for([request.queue]) in self.order and bool(request.queue)
        self._write_marks(is_free and not choice.named)

    def _write_marks(self, is_free):
        request = self.request
        if is_free != self.had_any_fabric and ANY_FABRIC not in request.new:
            request.set_job_wide(ANY_FABRIC, str(is_free))
        for name in self.order:
            if name in request.barred:
                request.set_job_wide(MAY_USE + name, "no")
            elif MAY_USE + name in request.old:
                request.set_job_wide(MAY_USE + name, "yes")
        if NEXT_SELECT in request.old and NEXT_SELECT not in request.changes:
            request.set_job_wide(NEXT_SELECT, DONE)

    def _let_out_login_chunks(self):
        for index in sorted(self.choice.logins):
            self.request.put(index, "fabric", LOGIN)

    def _enter_fabrics_queue(self, is_free):
        """Returns whether the job may still be moved to another fabric, as the next two methods do."""
        request, queue = self.request, self.request.queue
        self._let_out_login_chunks()
        if self.old_pin and request.event == MOVED:
            pin(self.choice, queue)
        fits = self.choice.fits(queue, queue)
        if is_free and not (fits and self._is_within_limits()):
            others = [name for name in self.order if self.choice.fits(name, name) and self.router.takes(request, name)]
            if others:
                self._leave_for(others[0])
                return True
        if not fits:
            self.choice.allowed = [name for name in self.choice.allowed if is_free or name == queue]
            raise self.choice.refusal(queue)
        return is_free

    def _is_within_limits(self):
        router, queue = self.router, self.request.queue
        try:
            check_limits(router.job_in(self.request, queue), router.attributes(queue), router.attributes(""))
        except Refused:
            return False
        return True

    def _leave_for(self, name):
        """A qalter makes the job too large for its queue. A hook cannot move it, so the mover must."""
        request, router = self.request, self.router
        advice = Refused("only %s can serve this request; first run: qmove %s" % (name, name))
        if not self.settings["has_mover"]:
            raise advice
        if self._is_within_limits() or not request.new:
            return
        # PBS would refuse the qalter. So the job keeps its old size, unable to start, until it has been moved.
        waiting = select_of(request.table, request.old)
        waiting.owner = request.owner
        is_closed = is_true(router.attributes(name).get("from_route_only"))
        if is_closed or not owners_account(request.owner, router.attributes("")) or not router.takes(waiting, name):
            raise advice
        request.become_select({})
        request.set_job_wide(NEXT_SELECT, format_select(request.chunks))
        for index in waiting.indexes():
            waiting.put(index, "fabric", MOVING)
        request.changes[SELECT] = format_select(waiting.chunks)

    def _enter_routing_queue(self):
        request, choice, router = self.request, self.choice, self.router
        behind = [name for name in self.order if name in router.reachable((request.queue,))]
        unfit = [name for name in behind if not choice.fits(name, name)]
        if request.event == MOVED:
            request.barred = barred_by_marks(self.order, request.resources)
        else:
            request.barred = unfit + self._stopped_but_not_needed([name for name in behind if name not in unfit])
        queues = router.likely_queues(request)
        if behind and not queues:
            raise choice.refusal(behind[0])
        others = [name for name in queues if name not in self.order]
        if request.event == MOVED and len(others) < len(queues) and (self.old_pin or set(queues) & set(unfit)):
            raise Refused("name one of the queues %s" % ", ".join(name for name in behind if name not in unfit))
        if len(others) < len(queues):
            self._let_out_login_chunks()
        pinned = self._pin_for(others) if others else None
        if pinned and request.event != MOVED:
            request.barred = [name for name in behind if name != pinned or name in unfit]
        # The mover must not take a job to a fabric's queue to which this one does not lead.
        if len(others) < len(queues):
            return behind == self.order and not pinned
        return pinned in self.order

    def _stopped_but_not_needed(self, names):
        """PBS routes to a queue that is not started as to any other. Only the mover could take the job from there."""
        if self.settings.get("has_mover"):
            return []
        router, request = self.router, self.request
        stopped = [name for name in names if not is_true(router.attributes(name).get("started"))]
        others = [name for name in names if stopped and name not in stopped]
        return stopped if any(router.takes(request, name) and router.is_sure(request, name) for name in others) else []

    def _enter_reservation(self):
        request = self.request
        if not request.reservation or not (self.old_pin or self._has_several_chunks()):
            return False
        reserved = reserved_fabrics(self.settings, request.reservation)
        if len(reserved) > 1 or (reserved and self.old_pin and request.event == MOVED):
            self.choice.allowed = [name for name in reserved if name in self.choice.allowed]
            self._pin_for([""])
        return False

    def _has_several_chunks(self):
        return sum(self.request.chunks[index][0] for index in self.choice.compute) > 1

    def _pin_for(self, queues):
        """To the first fabric that serves the job in each of these queues, or else in one. A single chunk needs none."""
        if not self._has_several_chunks():
            return None
        choice = self.choice
        names = sorted(choice.allowed, key=lambda name: name not in (self.old_pin, self.request.source_queue))
        for enough in (all, any):
            for name in names:
                if enough(choice.fits(name, queue) for queue in queues):
                    pin(choice, name)
                    return name
        raise choice.refusal(queues[0])
