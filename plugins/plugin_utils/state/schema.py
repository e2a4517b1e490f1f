"""Which attributes and resources one complex has, and the type of each."""

from ..errors import did_you_mean
from . import catalog
from .model import Resource, State, Values
from .values import typed
from .versions import NEWEST

_KINDS_OF_OBJECT = ("server", "sched", "queue", "vnode", "hook")


class Schema:
    def __init__(self, state: State) -> None:
        self._resources = {resource.name.lower(): resource for resource in state.resources.values()}
        self._attributes = {
            kind: catalog.attributes(kind, state.version) | state.extra_attributes.get(kind, {})
            for kind in _KINDS_OF_OBJECT
        }
        self._kinds: dict[tuple[str, str], str] = {}

    def add_resource(self, resource: Resource) -> None:
        self._resources[resource.name.lower()] = resource
        self._kinds.clear()

    def add_attributes(self, kind: str, value_kinds: dict[str, str]) -> None:
        self._attributes[kind] = self._attributes[kind] | value_kinds
        self._kinds.clear()

    def find(self, name: str) -> Resource | None:
        return self._resources.get(name.lower())

    def resource(self, name: str) -> Resource:
        if found := self.find(name):
            return found
        hint = did_you_mean(name, (resource.name for resource in self._resources.values()))
        raise ValueError(f"unknown resource {name!r}{hint or '; define it in pbs_resources'}")

    def is_consumable(self, key: str) -> bool:
        resource = self.find(key.partition(".")[2])
        return bool(resource and resource.consumable)

    def key(self, kind: str, given: str) -> str:
        """A settable attribute in PBS's spelling."""
        known = self._attributes[kind]
        attribute, _, resource = given.partition(".")
        name = next((name for name in known if name.lower() == attribute.lower()), None)
        if not name:
            hint = did_you_mean(attribute, known)
            if attribute in catalog.attributes(kind, NEWEST):
                keys = [key for key, successor in catalog.SCHED_ATTRIBUTE_FOR_KEY.items() if successor == attribute]
                hint = "; a later version has it" + (
                    f", and this one pbs_sched_config.{keys[0]}" if keys and kind == "sched" else ""
                )
            elif kind != "hook" and attribute not in catalog.all_known_attributes(kind):
                hint += (
                    f"{' Or,' if hint else ';'} if a commercial PBS has it, declare it in pbs_extra_attributes.{kind}"
                )
            raise ValueError(f"{attribute!r} is not a {kind} attribute that can be set on this PBS{hint}")
        if resource and not self.is_table(kind, name):
            raise ValueError(f"{name} takes one value, not one for each resource")
        return f"{name}.{self.resource(resource).name}" if resource else name

    def is_table(self, kind: str, key: str) -> bool:
        return self._attributes[kind].get(key) in ("resources", "limits")

    def is_settable(self, kind: str, key: str) -> bool:
        return key.partition(".")[0] in self._attributes[kind]

    def settable(self, kind: str, values: Values) -> Values:
        return {key: text for key, text in values.items() if self.is_settable(kind, key)}

    def kind_of(self, kind: str, key: str) -> str:
        if (kind, key) not in self._kinds:
            attribute, _, name = key.partition(".")
            value_kind = self._attributes[kind].get(attribute) or catalog.REPORTED_KINDS.get(attribute, "string")
            resource = self.find(name)
            resource_kind = resource.type if resource else "string"
            tables = {"resources": resource_kind, "limits": f"limit:{resource_kind}", "limit": "limit:long"}
            self._kinds[kind, key] = tables.get(value_kind, value_kind)
        return self._kinds[kind, key]

    def typed(self, kind: str, values: Values) -> dict[str, object]:
        """As modules return an object, and as variables describe one."""
        tables: dict[str, dict[str, object]] = {}
        plain: dict[str, object] = {}
        for key, text in values.items():
            attribute, _, resource = key.partition(".")
            target = tables.setdefault(attribute, {}) if resource else plain
            target[resource or attribute] = typed(self.kind_of(kind, key), text)
        return plain | tables
