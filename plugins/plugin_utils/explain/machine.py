"""The vnodes that the scheduler may use, kept so that many requests can be matched quickly."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..request.fit import Scheduler
from ..request.hosts import Hosts, describe_hosts, merged, runs_of
from ..scheduler_view import in_scheduler_order, kind_for_fit, scheduler_options
from ..state.model import AOE, AVAILABLE, HOST, State, Values, has_state, is_stale, items
from ..state.schema import Schema

OUT_OF_SERVICE = ("offline", "down", "Stale", "state-unknown", "unresolvable", "maintenance", "offline_by_mom")
# Within this ratio, amounts count as alike in the two quick views.
_ROUGHLY = 1.5


def is_in_service(have: State, name: str) -> bool:
    vnode = have.vnodes[name]
    # OpenPBS 23 silently skips a vnode that has no license.
    return not has_state(vnode, *OUT_OF_SERVICE) and ("license" in vnode or not have.version.needs_vnode_license)


def partition_of(values: Values) -> str:
    """Of a queue, a vnode or a scheduler. The default one's name is empty."""
    return values.get("partition", "").replace("pbs-default", "")


@dataclass
class View:
    """Some hosts by their vnodes' names, and the same hosts as described by some of their resources."""

    names: list[list[str]]
    described: list[list[dict[str, Any]]]

    @cached_property
    def exact(self) -> Hosts:
        return Hosts(runs_of(self.described))

    @cached_property
    def at_least(self) -> Hosts:
        return Hosts(merged(self.exact.runs, _ROUGHLY, min))

    @cached_property
    def at_most(self) -> Hosts:
        return Hosts(merged(self.exact.runs, _ROUGHLY, max))


class Machine:
    """Of the vnodes `names`. With `is_now`, they have only what jobs and reservations leave of them."""

    def __init__(self, have: State, schema: Schema, names: Iterable[str], is_now: bool = False) -> None:
        self.have, self.schema, self.is_now = have, schema, is_now
        vnodes = {name: have.vnodes[name] for name in names}
        self.names = in_scheduler_order(vnodes, have.sched_config, schema, have.version)
        self._views: dict[tuple[object, ...], View] = {}
        self._placed = set(have.sched_config.placed(have.version)) | {"host", "vnode"}
        policies = have.sched_config.settings.get("provision_policy", [])
        self._avoids_provisioning = bool(policies) and policies[-1].value == "avoid_provision"

    @cached_property
    def for_sets(self) -> "Machine":
        """Whether a placement set is large enough is judged by all its vnodes, also those that are out of service."""
        return Machine(
            self.have, self.schema, [name for name, vnode in self.have.vnodes.items() if not is_stale(vnode)]
        )

    def is_listed(self, name: str) -> bool:
        """On the resources line of sched_config, or taken to be where that is not known."""
        return name in self._placed or "resources" not in self.have.sched_config.settings

    def is_placed(self, name: str) -> bool:
        return self.is_listed(name) or self.kind(name) == "boolean"

    def kind(self, name: str) -> str:
        return self.schema.kind_of("vnode", AVAILABLE + name)

    def host(self, name: str) -> str:
        return self.have.vnodes[name].get(HOST, name)

    @cached_property
    def scheduler(self) -> Scheduler:
        have = self.have
        kinds = {name: kind for name, resource in have.resources.items() if (kind := kind_for_fit(resource))}
        options = scheduler_options(have.sched_config, have.sched, have.version)
        options["only_for_sets"] = [name for name in kinds if not self.is_placed(name)]
        return Scheduler(kinds, options, {vnode["queue"] for vnode in have.vnodes.values() if "queue" in vnode})

    def view(self, resources: frozenset[str], partition: str, aoe: str | None) -> View:
        key = (resources, partition, aoe if self._avoids_provisioning else None)
        if key not in self._views:
            names = [name for name in self.names if partition_of(self.have.vnodes[name]) == partition]
            if self._avoids_provisioning:
                names.sort(key=lambda name: self.needs_reboot(name, aoe))
            self._views[key] = self._view_of(names, resources)
        return self._views[key]

    def view_of_named(self, resources: frozenset[str], partition: str, named: Iterable[str]) -> View:
        """Of only the hosts that have one of these names, or a vnode with one."""
        names = dict.fromkeys(name for each in named for name in self._by_name.get(each.lower(), ()))
        return self._view_of([name for name in names if partition_of(self.have.vnodes[name]) == partition], resources)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        hosts = {host.lower(): names for host, names in self._by_host(self.names).items()}
        return {name.lower(): hosts[self.host(name).lower()] for name in self.names} | hosts

    def _by_host(self, names: Iterable[str]) -> dict[str, list[str]]:
        hosts: dict[str, list[str]] = {}
        for name in names:
            hosts.setdefault(self.host(name), []).append(name)
        return hosts

    def _view_of(self, names: list[str], resources: frozenset[str]) -> View:
        kinds = {name: kind for name, kind in self.scheduler.described.items() if name in resources}
        hosts = list(self._by_host(names).values())
        vnodes = self._with_reachable_modes if "aoe" in kinds else self.have.vnodes
        return View(hosts, describe_hosts(kinds, hosts, vnodes, self.is_now))

    @cached_property
    def _with_reachable_modes(self) -> dict[str, Values]:
        """A vnode that cannot be rebooted offers only the aoe that it runs."""
        vnodes = dict(self.have.vnodes)
        for name in self.names:
            vnode = vnodes[name]
            if AOE in vnode and self.reboot_obstacle(name):
                modes = [mode for mode in items(vnode[AOE]) if mode == vnode.get("current_aoe")]
                vnodes[name] = vnode | {AOE: ",".join(modes)}
        return vnodes

    @cached_property
    def _can_provision(self) -> bool:
        return (
            any(hook.enabled and "provision" in hook.events for hook in self.have.hooks.values())
            or self.have.server.get("provision_enable") == "True"
        )

    def needs_reboot(self, name: str, aoe: str | None) -> bool:
        return bool(aoe) and self.have.vnodes[name].get("current_aoe") != aoe

    def reboot_obstacle(self, name: str) -> str:
        if len(self.have.hosts.get(self.host(name), ())) > 1:
            return "PBS does not provision a host of several vnodes"
        if self.have.vnodes[name].get("provision_enable") != "True":
            return "provision_enable is not set on them"
        return "" if self._can_provision else "no provision hook is enabled"
