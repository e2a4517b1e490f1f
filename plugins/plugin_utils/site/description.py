"""From a site's variables and the state of its complex to what is wanted."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..cray import inventory_check
from ..cray.xeon_phi import XeonPhi
from ..hooks.names import POLICIES_HOOK
from ..restart_guard.wanted import want_guard, want_guard_if_needed
from ..state.model import AOE, HBMEM, VNTYPE, State
from ..want.declared import names_a_policy
from ..want.hooks import ReadFile, add_hooks
from ..want.model import Wanted
from ..want.resources import add_resources
from ..want.settings import add_extra_attributes, add_queues, add_sched_config, add_server
from ..want.vnodes import add_vnode_rules, keep_running_modes


@dataclass
class Site:
    """`variables` are named as pbs_config's options."""

    variables: dict[str, Any]
    read_file: ReadFile
    guard: str
    # Values to start from, which the variables then override.
    base: Callable[[Wanted], None] | None = None

    def describe(self, have: State) -> Wanted:
        """The whole site, with what needs no variable."""
        wanted = self._with_definitions(have)
        xeon_phi = XeonPhi(wanted, self.variables.get("xeon_phi"))
        policies = None
        if names_a_policy(self.variables) or POLICIES_HOOK in have.hooks:
            from ..policies.in_force import Policies

            policies = Policies(wanted, self.variables, xeon_phi, self.guard)
        if self.base:
            self.base(wanted)
        xeon_phi.want_vnode_values()
        self._add_values(wanted)
        _place_cray_resources(wanted, list(have.vnodes))
        if policies:
            policies.want()
        xeon_phi.want_hook()
        inventory_check.want(wanted, self.variables.get("inventory_check"))
        want_guard(wanted, self.guard)
        return wanted

    def describe_only_named(self, have: State) -> Wanted:
        """For the modules that manage one kind of object."""
        wanted = self._with_definitions(have)
        self._add_values(wanted)
        _place_cray_resources(wanted, list(wanted.vnodes))
        want_guard_if_needed(wanted, self.guard)
        return wanted

    def _with_definitions(self, have: State) -> Wanted:
        wanted = Wanted(have)
        add_extra_attributes(wanted, self.variables.get("extra_attributes"))
        add_resources(wanted, self.variables.get("resources"))
        return wanted

    def _add_values(self, wanted: Wanted) -> None:
        given = self.variables.get
        add_queues(wanted, given("queues"))
        add_server(wanted, given("server_attributes"), given("sched_attributes"))
        add_sched_config(wanted, given("sched_config"))
        add_hooks(wanted, given("hooks"), self.read_file)
        add_vnode_rules(wanted, given("vnodes") or [])
        keep_running_modes(wanted)


def _place_cray_resources(wanted: Wanted, vnodes: list[str]) -> None:
    for key in (VNTYPE, AOE, HBMEM):
        if any(wanted.vnode_value(name, key) for name in vnodes):
            wanted.placed.setdefault(key.partition(".")[2], True)
