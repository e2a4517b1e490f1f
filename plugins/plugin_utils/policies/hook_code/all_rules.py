"""The one list of the policies, and all that they do to a request together."""

from ...request.alteration import resources_after, select_of
from ...request.job import defaults_in
from ...request.names import is_reservation
from ...request.obstacles import Refused
from ...request.resource_table import ResourceTable
from ...request.spellings import ALTERED, LOOSE, MOVED, NODES, SELECT, Request
from ...request.text import is_true
from ..fabrics.hook_code.rules import FabricRules
from ..fence.hook_code.rules import FenceRules
from ..switches.hook_code.rules import SwitchRules

# In the order in which they act. docs/architecture.md says how to add one.
ALL_RULES = [FenceRules, FabricRules, SwitchRules]


class RulesInForce(object):
    """`look_up_reservation` takes a queue's name, and gives what Request.reservation holds."""

    def __init__(self, settings, router, look_up_reservation):
        self.settings, self.router, self.look_up_reservation = settings, router, look_up_reservation
        self.table = ResourceTable(settings["resources"])
        self.rules = [rules(settings) for rules in ALL_RULES if settings.get(rules.key)]
        self.placing_resources = [name for rules in self.rules for name in rules.placing_resources()]

    def request_of(self, resources, queue, owner=None, subjobs=0):
        request = Request(self.table, resources, queue)
        request.owner, request.subjobs = owner, subjobs
        if is_reservation(queue):
            request.reservation = self.look_up_reservation(queue)
        return request

    def apply(self, request):
        """Raises Refused, as the methods below do."""
        for rules in self.rules:
            rules.apply(request, self.router)

    def submit(self, request):
        if request.form != SELECT and not request.reservation:
            self._take_default_chunks(request)
        self.apply(request)
        if self._needs_select(request) or self._may_be_overruled(request):
            request.become_select(self.router.likely_defaults(request))

    def _take_default_chunks(self, request):
        queues, form = self.router.likely_queues(request), request.form
        request.take_default_chunks(self.router.likely_defaults(request))
        # PBS would route it by what it asked for, and we judge it by the default. The two must be the same.
        if request.form == SELECT and form != SELECT and queues != self.router.likely_queues(request):
            request.replace_select(request.resources[SELECT])

    def alter(self, old, new, queue, owner, subjobs):
        """What is to be written beside `new`, the resources of a qalter."""
        placing = [SELECT, NODES, "place"] + self.placing_resources
        if not any(name in placing or self.table.is_per_host(name) for name in new):
            return {}
        defaults = defaults_in(self.router.attributes(queue), self.router.attributes(""))
        resources = resources_after(self.table, old, new, defaults)
        if resources is None:
            return {}
        request = self.request_of(resources, queue, owner, subjobs)
        request.event, request.old, request.new = ALTERED, old, new
        if any(rules.before_alteration(request) for rules in self.rules):
            return {}
        self.apply(request)
        if self._needs_select(request) or (request.form == LOOSE and self._was_given_select(old)):
            request.become_select({})
        return request.changes

    def move(self, request, source_queue):
        """PBS lets a hook refuse a qmove, but not change the job."""
        request.event, request.source_queue = MOVED, source_queue
        self.apply(request)
        for spelling in (SELECT, NODES):
            needed = request.changes.get(spelling)
            if needed and needed != request.resources.get(spelling):
                # qmove puts the job's id after the message.
                raise Refused("first run: qalter -l %s=%s" % (spelling, needed))

    def _needs_select(self, request):
        """Before OpenPBS 22, a job with a true boolean outside its select never runs."""
        # PBS refuses a place without a select, and still should.
        if request.form != LOOSE or self.settings["job_wide_booleans"] or "place" in request.resources:
            return False
        return any(is_true(request.values(0).get(name)) for name in self.settings["marks"])

    def _may_be_overruled(self, request):
        """By the default select of a queue to which it may be routed. What the policies have judged is what must run."""
        if request.form == SELECT or not self.settings["marks"] or not self.router.is_routing(request.queue):
            return False
        queues = map(self.router.attributes, self.router.likely_queues(request))
        return any("resources_default.select" in queue for queue in queues)

    def _was_given_select(self, old):
        """A mark that is in the chunk, but not job-wide, is in a select beside which PBS takes no host resource."""
        chunk = select_of(self.table, old).values(0)
        return any(name in chunk and name not in old for name in self.settings["marks"])
