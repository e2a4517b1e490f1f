"""From a site's variables and the state of its complex to what is wanted."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from ..hooks.render import POLICIES_HOOK
from ..read.source import Source
from ..state.model import AOE, HBMEM, VNTYPE, State
from ..want.hooks import ReadFile, add_hooks
from ..want.model import Wanted
from ..want.resources import add_resources
from ..want.settings import add_queues, add_sched_config, add_server
from ..want.vnodes import add_vnode_rules, keep_running_modes
from . import inventory_check, restart_guard, xeon_phi


@dataclass
class Site:
    """`variables` are named as pbs_config's options. With `whole`, what needs no variable is wanted too."""

    variables: dict[str, Any]
    source: Source
    read_file: ReadFile
    guard: str
    whole: bool = True
    # Values to start from, which the variables then override.
    base: Callable[[Wanted], None] | None = None

    def _involves_policies(self, have: State) -> bool:
        given = self.variables.get
        is_named = (
            given("fabrics") or given("job_switches") or {"fence", "legacy_vntype"} & set(given("xeon_phi") or ())
        )
        return bool(is_named) or POLICIES_HOOK in have.hooks

    def describe(self, have: State) -> Wanted:
        given, wanted = self.variables.get, Wanted(have)
        add_resources(wanted, given("resources"))
        ask_alps = partial(self.source.alps, have)
        phi = xeon_phi.XeonPhi(wanted, given("xeon_phi"), self.source) if self.whole else None
        policies = None
        if phi and self._involves_policies(have):
            from .policies import Policies

            policies = Policies(wanted, self.variables, self.source, phi, self.guard)
        if self.base:
            self.base(wanted)
        if phi:
            phi.want_vnode_values()
        add_queues(wanted, given("queues"))
        add_server(wanted, given("server_attributes"), given("sched_attributes"))
        add_sched_config(wanted, given("sched_config"))
        add_hooks(wanted, given("hooks"), self.read_file)
        add_vnode_rules(wanted, given("vnodes") or [], ask_alps)
        keep_running_modes(wanted)
        for key in (VNTYPE, AOE, HBMEM):
            if any(wanted.vnode_value(name, key) for name in (have.vnodes if self.whole else wanted.vnodes)):
                wanted.placed.setdefault(key.partition(".")[2], True)
        if policies:
            policies.want()
        if phi:
            phi.want_hook()
            inventory_check.want(wanted, given("inventory_check"), self.source.cray_root)
            restart_guard.want(wanted, self.guard)
        else:
            restart_guard.want_if_needed(wanted, self.guard)
        return wanted
