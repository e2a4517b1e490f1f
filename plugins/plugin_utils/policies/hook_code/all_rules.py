"""The one list of the policies, and all that they do to a request together."""

from ...request.chunks import Request, is_reservation
from ...request.routing import Route
from ..fabrics.hook_code.rules import FabricRules
from ..fence.hook_code.rules import FenceRules
from ..switches.hook_code.rules import SwitchRules

# In the order in which they act. docs/architecture.md says how to add one.
ALL_RULES = [FenceRules, FabricRules, SwitchRules]


class RulesInForce(object):
    """`look_up` gives a queue's attributes, or for "" the server's."""

    def __init__(self, settings, look_up):
        self.settings, self.look_up = settings, look_up
        self.rules = [rules(settings) for rules in ALL_RULES if settings.get(rules.key)]
        self.placing_resources = [name for rules in self.rules for name in rules.placing_resources()]
        self.other_resources = [name for rules in self.rules for name in rules.other_resources()]

    def request_of(self, resources, queue, look_up_reservation=lambda: None):
        host_resources = self.settings["host_resources"]
        if not any(name in resources for name in ["select", "nodes"] + host_resources):
            resources = dict(self.settings["default_requests"].get(queue, {}), **resources)
        request = Request(resources, queue, host_resources)
        if is_reservation(queue):
            for rules in self.rules:
                rules.enter_reservation(request, look_up_reservation)
        return request

    def route_of(self, request, asked):
        """`asked` is the job's whole Resource_List."""
        return Route(request, asked, self.look_up)

    def apply(self, request, may_route, asked):
        """Raises Refused."""
        for rules in self.rules:
            rules.apply(request, may_route, lambda: self.route_of(request, asked))
