"""Which queues take a job, and where a routing queue sends it."""

from .access import access_verdicts
from .job import defaults_in, job_in_queue
from .obstacles import Refused, RefusedForNow
from .text import is_true, members_of, number, table_in

# These depend on the other jobs in the queue.
COUNTING_LIMITS = ("max_queuable", "max_queued", "max_queued_res", "queued_jobs_threshold", "queued_jobs_threshold_res")


def is_above(kind, one, other):
    """PBS holds a string to its limits by the alphabet, and sites route by that."""
    amounts = [number(one), number(other)]
    if kind == "string" or amounts[0] is None or amounts[1] is None:
        return kind in ("string", "") and one > other
    return amounts[0] > amounts[1]


def check_limits(job, queue, server):
    """Against resources_max and resources_min. Raises Refused."""
    owner = "queue " + job.queue
    most = dict((name, ("the server", text)) for name, text in table_in(server, "resources_max").items())
    most.update((name, (owner, text)) for name, text in table_in(queue, "resources_max").items())
    limits = [(name, "at most") + row for name, row in sorted(most.items())]
    limits += [(name, "at least", owner, text) for name, text in sorted(table_in(queue, "resources_min").items())]
    for name, bound, holder, limit in limits:
        asked, kind = job.total(name), job.table.type_of(name)
        if asked is None or name == "nodes":
            continue
        if bound == "at most":
            is_beyond = is_above(kind, asked, limit)
        elif kind == "boolean":
            is_beyond = is_true(asked) != is_true(limit)
        else:
            is_beyond = is_above(kind, limit, asked)
        if is_beyond:
            reason = "The job asks for %s=%s in all, and %s allows %s %s." % (name, asked, holder, bound, limit)
            raise Refused(reason, name, instead=[limit])


class Router(object):
    """`look_up` gives a queue's attributes, or for "" the server's. They are empty for a queue that does not exist.

    `check_counts` raises RefusedForNow for a job beyond COUNTING_LIMITS. Without it, those are not known.
    """

    def __init__(self, look_up, check_counts=None):
        self._look_up, self._check_counts = look_up, check_counts
        self._attributes = {}  # type: dict[str, dict[str, str]]

    def attributes(self, name):
        # type: (str) -> dict[str, str]
        if name not in self._attributes:
            self._attributes[name] = self._look_up(name)
        return self._attributes[name]

    def is_routing(self, name):
        # type: (str) -> bool
        return bool(name) and "route_destinations" in self.attributes(name)

    def job_in(self, request, name):
        """A reservation, whose `name` is empty, has the server's defaults only."""
        return job_in_queue(request, name, self.attributes(name) if name else {}, self.attributes(""))

    def admit(self, request, name):
        """The job as the queue takes it from a routing queue. Raises Refused."""
        queue, server = self.attributes(name), self.attributes("")
        if not queue:
            raise Refused("Unknown queue %s." % name, "queue")
        if not is_true(queue.get("enabled")):
            raise RefusedForNow("Queue %s is not enabled." % name, "queue")
        if name in request.barred:
            raise Refused("The job cannot use the fabric %s." % name, "queue")
        if request.subjobs > int(queue.get("max_array_size", request.subjobs)):
            raise Refused("Queue %s takes arrays of at most %s jobs." % (name, queue["max_array_size"]), "queue")
        for access_list, is_allowed in access_verdicts(request.owner, queue, server):
            if is_allowed is False:
                raise Refused("The %s of queue %s do not let in %s." % (access_list, name, request.owner), "queue")
        job = self.job_in(request, name)
        if self._check_counts:
            self._check_counts(request, job)
        check_limits(job, queue, server)
        return job

    def takes(self, request, name):
        # type: (object, str) -> bool
        try:
            self.admit(request, name)
        except Refused:
            return False
        return True

    def is_sure(self, request, name):
        """Whether `admit` has known all that PBS will look at."""
        queue = self.attributes(name)
        if not self._check_counts and any(key.partition(".")[0] in COUNTING_LIMITS for key in queue):
            return False
        verdicts = access_verdicts(request.owner, queue, self.attributes(""))
        return not is_true(queue.get("require_cred_enable")) and all(is_allowed for _, is_allowed in verdicts)

    def _destinations(self, path):
        """Those on another server are not followed."""
        names = members_of(self.attributes(path[-1]).get("route_destinations"))
        return [name for name in names if "@" not in name and name not in path]

    def paths(self, request, path):
        """The ways, as tuples of queues, by which the job may reach an execution queue. The likeliest is first."""
        if not self.is_routing(path[-1]):
            return [path]
        found, refusals = [], []  # type: list[tuple[str, ...]], list[Refused]
        for name in self._destinations(path):
            try:
                self.admit(request, name)
            except Refused as refusal:
                refusals.append(refusal)
                continue
            try:
                found += self.paths(request, path + (name,))
            except Refused:
                # A job that another routing queue has taken does not come back.
                if not found and self.is_sure(request, name):
                    raise
            if self.is_sure(request, name):
                break
        if found:
            return found
        last = refusals[-1] if refusals else Refused("")
        reason = "Every destination of queue %s rejects the job. %s" % (path[-1], " ".join(map(str, refusals)))
        if not any(isinstance(each, RefusedForNow) for each in refusals):
            raise Refused(reason.strip(), last.resource, instead=last.instead)
        for_now = RefusedForNow(reason, last.resource, instead=last.instead)
        for_now.waits_in = path[-1]
        raise for_now

    def reachable(self, path):
        """All execution queues behind the last one of `path`."""
        if not self.is_routing(path[-1]):
            return [path[-1]]
        return [found for name in self._destinations(path) for found in self.reachable(path + (name,))]

    def likely_queues(self, request):
        """Where the job may end up. If no queue takes it now, that is any that could later."""
        try:
            return [path[-1] for path in self.paths(request, (request.queue,))]
        except Refused:
            return [name for name in self.reachable((request.queue,)) if name not in request.barred]

    def likely_defaults(self, request):
        # type: (object) -> dict[str, str]
        """Those on which all of these queues agree."""
        server = self.attributes("")
        names = [name for name in self.likely_queues(request) if name]
        choices = [set(defaults_in(self.attributes(name), server).items()) for name in names]
        return dict(set.intersection(*choices)) if choices else defaults_in({}, server)
