"""Puts the policies' values, and remembers what was there, so that taking a policy away puts that back."""

from collections.abc import Mapping

from ..errors import PbsError
from ..hooks.names import POLICIES_HOOK
from ..state.model import Resource, State, is_stale
from ..state.sched_config import lines_of, settings_of
from ..state.values import same
from ..want.model import Wanted, WantedHook, WantedResource
from ..want.uses import drop_unless_used, jobs_using, mentions
from .record import Entry, Place, Record

SOURCE = "the policies"


def _values_of(side: State | Wanted, kind: str, name: str) -> Mapping[str, str | None]:
    if kind == "server":
        return side.server
    return (side.queues if kind == "queue" else side.vnodes).get(name, {})


class Ledger:
    """`old` is the record in PBS, and `new` grows as the policies say what they want."""

    def __init__(self, wanted: Wanted) -> None:
        self.wanted, self.have = wanted, wanted.have
        self.old, self.new = Record.installed(self.have), Record()
        # An upgrade renames vnodes, so a policy's value on an unknown name is still taken to be the policy's.
        self._before_by_value = {
            (key, entry.ours): entry.before
            for (kind, name, key), entry in self.old.entries.items()
            if kind == "vnode" and self._is_gone(name)
        }

    def _is_gone(self, name: str) -> bool:
        return name not in self.have.vnodes or is_stale(self.have.vnodes[name])

    def define(self, source: str, resource: Resource) -> None:
        found = self.wanted.schema.find(resource.name)
        if found and (found.name, found.type, found.per_host) != (resource.name, resource.type, resource.per_host):
            raise PbsError(
                f"{source}: it needs a resource {resource.name} of type {resource.type}, flag {resource.flag!r}, and the one here is different"
            )
        if not found:
            self.wanted.define(WantedResource(resource, source))
        if not found or resource.name in self.old.resources:
            self.new.resources.append(resource.name)
            if resource.per_host:
                self.wanted.placed.setdefault(resource.name, True)

    def dropping(self) -> list[str]:
        """The resources that a policy made and none needs now."""
        return [name for name in self.old.resources if name not in self.new.resources and name in self.have.resources]

    def queue(self, name: str, defaults: dict[str, str]) -> None:
        """`defaults` are for a queue that is made here; the site can change them afterwards."""
        unset = {}
        if name in self.old.queues or name not in self.have.queues:
            self.new.queues.append(name)
            unset = {key: text for key, text in defaults.items() if key not in self.have.queues.get(name, {})}
        self.wanted.queues[name] = {**unset, **self.wanted.queues.get(name, {})}

    def _held(self, place: Place) -> str | None:
        if place.kind == "sched_config":
            return lines_of(self.have.sched_config.settings.get(place.key, []))
        return _values_of(self.have, place.kind, place.name).get(place.key)

    def _is_named(self, place: Place) -> bool:
        if place.kind == "sched_config":
            return place.key in self.wanted.sched_config
        return place.key in _values_of(self.wanted, place.kind, place.name)

    def _want(self, place: Place, text: str | None) -> None:
        kind, name, key = place
        if kind == "sched_config":
            self.wanted.sched_config[key] = settings_of(text)
        elif kind == "server":
            self.wanted.server[key] = text
        else:
            (self.wanted.queues if kind == "queue" else self.wanted.vnodes).setdefault(name, {})[key] = text

    def withdraw(self, place: Place) -> None:
        """Leave a value as it is after all."""
        if place.kind == "sched_config":
            self.wanted.sched_config.pop(place.key, None)
        else:
            self._want(place, self._held(place))

    def _before(self, place: Place) -> str | None:
        held, entry = self._held(place), self.old.entries.get(place)
        if entry:
            # A value that is still what was there belongs to a run that was cut short.
            return entry.before if held in entry else held
        if place.kind == "vnode" and held:
            return self._before_by_value.get((place.key, held), held)
        return held

    def sites_value(self, kind: str, name: str, key: str) -> str | None:
        """What it would be without any policy."""
        place = Place(kind, name, key)
        if not self._is_named(place):
            return self._before(place)
        if kind == "sched_config":
            return lines_of(self.wanted.sched_config[key])
        text = _values_of(self.wanted, kind, name)[key]
        return self._before_by_value.get((key, text), text) if text else None

    def put(self, kind: str, name: str, key: str, text: str) -> None:
        place = Place(kind, name, key)
        before = self._before(place)
        if place in self.new.entries:
            before = self.new.entries[place].before
        elif self._is_named(place) and (sites := self.sites_value(kind, name, key)) != text:
            before = sites
        if before != text:
            self.new.entries[place] = Entry(before, text)
        self._want(place, text)

    def close(self, variables: dict[str, object], has_jobs_to_alter: bool) -> None:
        """Want back what no policy claims any more, and want the record itself."""
        old, new = self.old, self.new
        earlier_notes = len(self.wanted.notes)
        self._drop_unclaimed()
        self.wanted.notes_on_what_stays += self.wanted.notes[earlier_notes:]
        new.variables = variables
        final = new.body()
        if final or POLICIES_HOOK in self.have.hooks:
            # While the run writes, both what was and what will be is on record.
            both = Record(
                variables or old.variables,
                old.resources + new.resources,
                old.queues + new.queues,
                old.entries | new.entries,
                has_jobs_to_alter,
            )
            self.wanted.journal = POLICIES_HOOK, WantedHook(SOURCE, body=both.body())
            self.wanted.hooks[POLICIES_HOOK] = WantedHook(SOURCE, body=final, absent=not final)

    def _drop_unclaimed(self) -> None:
        wanted, resources = self.wanted, self.dropping()
        queues = [name for name in self.old.queues if name not in self.new.queues and name in self.have.queues]
        if resources or queues:
            self.have.require_workload()
        needed = {name: users for name in resources if (users := self._sites_uses(name, queues))}
        busy = {name for name in resources if name in needed or jobs_using(self.have, name)}
        self._undo_values(busy, queues)
        self.new.queues += drop_unless_used(wanted, [name for name in queues if name not in wanted.queues])
        for name in resources:
            if name in wanted.resources:
                continue
            if name in busy:
                self.new.resources.append(name)
                who = " and ".join(needed.get(name, ["jobs, finished ones included,"]))
                wanted.notes.append(f"Resource {name} stays while {who} name it; a later run removes it")
            else:
                wanted.define(WantedResource(self.have.resources[name], SOURCE, absent=True, force=True))
                wanted.placed[name] = False

    def _sites_uses(self, resource: str, dropped_queues: list[str]) -> list[str]:
        """The site's own settings that name a policy's resource, such as the defaults that retire_vntype converted."""
        wanted, found = self.wanted, []
        queues = [name for name in wanted.queue_names() if name not in dropped_queues]
        for kind, name in [("server", ""), *(("queue", name) for name in queues)]:
            values = {key: text for key in wanted.attributes_of(name) if (text := self.sites_value(kind, name, key))}
            # A variable that unsets it would be a mistake once the resource is gone.
            values |= {key: "" for key, text in _values_of(wanted, kind, name).items() if text is None}
            if mentions(values, resource) or f":{resource}=" in values.get("resources_default.select", ""):
                found.append(f"the settings of {kind} {name}".strip())
        return found

    def _undo_values(self, busy: set[str], dropped_queues: list[str]) -> None:
        entries = self.new.entries
        claimed = {(place.key, entry.ours) for place, entry in entries.items() if place.kind == "vnode"}
        for place, entry in self.old.entries.items():
            if place in entries:
                continue
            kind, name, key = place
            value_kind = "string" if kind == "sched_config" else self.wanted.schema.kind_of(kind, key)
            if not same(value_kind, self._held(place), entry.ours):
                continue
            # Waiting jobs need the values that they ask for, and a node that is down has not left its fabric.
            is_needed = kind == "vnode" and (
                key.partition(".")[2] in busy or (self._is_gone(name) and (key, entry.ours) in claimed)
            )
            goes_with_its_queue = kind == "queue" and name in dropped_queues and name not in self.wanted.queues
            if is_needed:
                entries[place] = entry
            elif not goes_with_its_queue and not self._is_named(place):
                self._check_default_queue(place, entry)
                self._want(place, entry.before)

    def _check_default_queue(self, place: Place, entry: Entry) -> None:
        if place.key == "default_queue" and entry.before and entry.before not in self.wanted.queue_names():
            raise PbsError(
                f"{entry.ours} is no longer to be the default queue, and {entry.before}, which was that before, is gone. "
                "Name another in pbs_server_attributes.default_queue, or with: qmgr -c 'set server default_queue = NAME'"
            )
