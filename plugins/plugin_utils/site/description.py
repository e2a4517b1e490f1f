"""From a site's variables and the state of its complex to what is wanted."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..cray import inventory_check
from ..cray.xeon_phi import XeonPhi
from ..hooks.names import NEW_NODES_HOOK, POLICIES_HOOK
from ..nodes.own_values import own_rules
from ..restart_guard.wanted import want_guard, want_guard_if_needed
from ..state.model import AOE, HBMEM, VNTYPE, State
from ..want.contents import ReadFile
from ..want.declared import FILE_VARIABLES, names_a_policy
from ..want.hooks import add_hooks
from ..want.model import Wanted
from ..want.resources import add_resources
from ..want.settings import add_extra_attributes, add_queues, add_sched_config, add_server
from ..want.vnodes import add_vnode_rules, keep_running_modes
from .drained import leave_drained_nodes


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
        self._add_values(wanted, own_rules(wanted.have))
        leave_drained_nodes(wanted)
        _place_cray_resources(wanted, list(wanted.have.vnodes))
        if policies:
            policies.want()
        xeon_phi.want_hook()
        inventory_check.want(wanted, self.variables.get("inventory_check"))
        if kinds := self._exclusive_kinds():
            from .unnamed import Unnamed

            Unnamed(wanted).remove(kinds)
        self._hold_back_new_nodes(wanted, is_whole_site=True)
        want_guard(wanted, self.guard)
        return wanted

    def describe_only_named(self, have: State) -> Wanted:
        """For the modules that manage one kind of object."""
        wanted = self._with_definitions(have)
        self._add_values(wanted, {})
        _place_cray_resources(wanted, list(wanted.vnodes))
        if self.variables.get("nodes"):
            self._hold_back_new_nodes(wanted, is_whole_site=False)
        want_guard_if_needed(wanted, self.guard)
        return wanted

    def _exclusive_kinds(self) -> list[str]:
        if not self.variables.get("exclusive"):
            return []
        from .unnamed import read_kinds

        return read_kinds(self.variables["exclusive"])

    def _with_nodes(self, have: State) -> Wanted:
        if not (self.variables.get("nodes") or NEW_NODES_HOOK in have.hooks or "nodes" in self._exclusive_kinds()):
            return Wanted(have)
        from ..nodes.wanted import want_nodes

        return want_nodes(have, self.variables.get("nodes") or [], "nodes" in self._exclusive_kinds())

    def _hold_back_new_nodes(self, wanted: Wanted, is_whole_site: bool) -> None:
        if wanted.new_nodes or NEW_NODES_HOOK in wanted.have.hooks or wanted.have.held_vnodes:
            from ..nodes.changes import hold_back_new_nodes

            given = self.variables.get
            selectors = [*(given("vnodes") or []), *(given("fabrics") or {}).values()]
            needs_report = any(isinstance(each, dict) and (each.get("where") or each.get("nids")) for each in selectors)
            # Only a run of the whole site can give a new node its fence and its fabric.
            needs_site = (
                needs_report or bool(given("xeon_phi")) or (not is_whole_site and POLICIES_HOOK in wanted.have.hooks)
            )
            hold_back_new_nodes(wanted, needs_site, None if is_whole_site else set(wanted.vnodes))

    def _with_definitions(self, have: State) -> Wanted:
        wanted, given = self._with_nodes(have), self.variables.get
        add_extra_attributes(wanted, given("extra_attributes"))
        add_resources(wanted, given("resources"))
        if given("dynamic_resources"):
            from ..want.dynamic_resources import add_dynamic_resources

            add_dynamic_resources(wanted, given("dynamic_resources"), self.read_file, str(given("pbs_conf_file")))
        return wanted

    def _add_values(self, wanted: Wanted, nodes_own_rules: dict[str, dict[str, Any]]) -> None:
        given = self.variables.get
        add_queues(wanted, given("queues"))
        add_server(wanted, given("server_attributes"), given("sched_attributes"))
        add_sched_config(wanted, given("sched_config"))
        if given("schedulers") or any(given(name) not in (None, "") for name in FILE_VARIABLES):
            from ..want.schedulers import add_schedulers

            add_schedulers(wanted, self.variables)
        add_hooks(wanted, given("hooks"), self.read_file)
        add_vnode_rules(wanted, given("vnodes") or [], nodes_own_rules)
        keep_running_modes(wanted)


def _place_cray_resources(wanted: Wanted, vnodes: list[str]) -> None:
    for key in (VNTYPE, AOE, HBMEM):
        if any(wanted.vnode_value(name, key) for name in vnodes):
            wanted.placed.setdefault(key.partition(".")[2], True)
