"""The vnodes as the scheduler sees them, indexed so that many requests can be matched quickly."""

from collections.abc import Collection
from functools import cached_property

from ..state.catalog import unset_first
from ..state.model import AVAILABLE, HOST, State, has_state, items
from ..state.schema import Schema
from ..state.values import amount, is_amount, meaning, spell, total

OUT_OF_SERVICE = ("offline", "down", "Stale", "state-unknown", "unresolvable", "maintenance", "offline_by_mom")


def is_in_service(have: State, name: str) -> bool:
    vnode = have.vnodes[name]
    # OpenPBS 23 silently skips a vnode that has no license.
    return not has_state(vnode, *OUT_OF_SERVICE) and ("license" in vnode or not have.version.needs_vnode_license)


class Machine:
    """With `only`, the other vnodes are left out."""

    def __init__(self, have: State, schema: Schema, only: Collection[str] | None = None) -> None:
        self.have, self.schema = have, schema
        self.names = [name for name in have.vnodes if only is None or name in only]
        self._values: dict[str, dict[str | None, list[str]]] = {}
        self._amounts: dict[str, dict[str, tuple[str, float]]] = {}
        self._members: dict[str, dict[str, set[str]]] = {}
        self._serving: dict[str, list[str]] = {}
        settings = have.sched_config.settings
        self._placed = set(have.sched_config.placed(have.version)) | {"host", "vnode"}
        self._knows_placed = "resources" in settings
        self.unset_is_infinite = {
            name for each in settings.get("resource_unset_infinite", []) for name in items(each.value)
        }
        self.avoids_provisioning = any(
            each.value == "avoid_provision" for each in settings.get("provision_policy", [])[-1:]
        )

    def is_listed(self, name: str) -> bool:
        return name in self._placed or not self._knows_placed

    def is_placed(self, name: str) -> bool:
        return self.is_listed(name) or self.kind(name) == "boolean"

    def kind(self, name: str) -> str:
        return self.schema.kind_of("vnode", AVAILABLE + name)

    def host(self, name: str) -> str:
        return self.have.vnodes[name].get(HOST, name)

    @cached_property
    def has_split_hosts(self) -> bool:
        return any(len(names) > 1 for names in self.have.hosts.values())

    @cached_property
    def _in_order(self) -> list[str]:
        names = [name for name in self.names if is_in_service(self.have, name)]
        for setting in reversed(self.have.sched_config.settings.get("node_sort_key", [])):
            key, direction, *_ = [*setting.value.split(), "", ""]
            if key == "sort_priority":
                ranks = {name: total("long", [self.have.vnodes[name].get("Priority")]) for name in names}
            elif is_amount(self.kind(key)):
                amounts = self.amounts(key)
                is_largest = unset_first(self.have.version) == "HIGH" and self.schema.resource(key).consumable
                unset = float("inf") if is_largest else 0.0
                ranks = {name: amounts[name][1] if name in amounts else unset for name in names}
            else:
                continue
            names.sort(key=ranks.__getitem__, reverse=direction.upper() == "HIGH")
        return names

    def serving(self, queue: str) -> list[str]:
        """The vnodes in service that a queue's jobs may use, in the order in which the scheduler tries them."""
        tied = queue if queue in self.tied_queues else ""
        if tied not in self._serving:
            self._serving[tied] = [name for name in self._in_order if self.have.vnodes[name].get("queue", "") == tied]
        return self._serving[tied]

    @cached_property
    def tied_queues(self) -> set[str]:
        return {vnode["queue"] for vnode in self.have.vnodes.values() if "queue" in vnode}

    def values(self, resource: str) -> dict[str | None, list[str]]:
        """The vnodes by their text for a resource."""
        if resource not in self._values:
            found = self._values[resource] = {}
            key, vnodes = AVAILABLE + resource, self.have.vnodes
            for name in self.names:
                found.setdefault(vnodes[name].get(key), []).append(name)
        return self._values[resource]

    def _resolved(self, resource: str, text: str | None) -> str | None:
        return self.have.vnodes.get(text[1:], {}).get(AVAILABLE + resource) if text and text[0] == "@" else text

    def amounts(self, resource: str) -> dict[str, tuple[str, float]]:
        """For each vnode that has some: the vnode that it is counted on, and how much."""
        if resource not in self._amounts:
            found = self._amounts[resource] = {}
            for text, names in self.values(resource).items():
                number = meaning(self.kind(resource), self._resolved(resource, text))
                if text and isinstance(number, int | float):
                    found |= {name: (text[1:] if text[0] == "@" else name, number) for name in names}
        return self._amounts[resource]

    def members(self, resource: str) -> dict[str, set[str]]:
        """The vnodes that offer each value of a string or boolean resource."""
        if resource not in self._members:
            found = self._members[resource] = {}
            kind = self.kind(resource)
            for text, names in self.values(resource).items():
                text = self._resolved(resource, text)
                offered = [str(meaning(kind, text or "False"))] if kind == "boolean" else items(text)
                for value in offered:
                    found.setdefault(value.lower() if resource == "host" else value, set()).update(names)
        return self._members[resource]

    def offering(self, resource: str, asked: str) -> set[str]:
        asked = (
            spell("boolean", asked)
            if self.kind(resource) == "boolean"
            else asked.lower()
            if resource == "host"
            else asked
        )
        names = self.members(resource).get(asked, set())
        return names | set(self.values(resource).get(None, [])) if resource in self.unset_is_infinite else names

    def demands(self, resources: dict[str, str]) -> tuple[dict[str, str], dict[str, float]]:
        """What of a chunk the scheduler looks at: the values to match, and the amounts to find."""
        placed = {
            name: text.strip("'\"")
            for name, text in resources.items()
            if self.is_placed(name) and name not in ("mpiprocs", "ompthreads")
        }
        amounts = {name: amount(self.kind(name), text) for name, text in placed.items() if is_amount(self.kind(name))}
        return {name: text for name, text in placed.items() if name not in amounts}, amounts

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
