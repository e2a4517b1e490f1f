"""Remembers what the policies changed, so that taking one away puts back what was there.

The record is the body of a hook without events. It therefore lives in PBS, and travels with snapshots and upgrades.
"""

from collections.abc import Mapping
from typing import Any

from ..errors import PbsError
from ..hooks.render import POLICIES_HOOK, render, settings_in
from ..plan.queues import drop_unless_used
from ..plan.resources import jobs_using, mentions
from ..ranges import expand_names, fold_list
from ..read.source import Source
from ..state.model import Resource, State, is_stale
from ..state.sched_config import Setting
from ..state.values import same
from ..want.model import Wanted, WantedHook, WantedResource

FORMAT = 1
# (kind, object, key) to (what was there, what a policy put there)
Entries = dict[tuple[str, str, str], tuple[str | None, str]]


def record_in(body: bytes) -> dict[str, Any]:
    record = settings_in(body)
    if body and record.get("format") != FORMAT:
        raise PbsError(f"The hook {POLICIES_HOOK} was edited, or is from a newer version of this collection.")
    return {"variables": {}, "resources": [], "queues": [], "values": []} | record


def entries_in(record: dict[str, Any], have: State) -> Entries:
    return {
        (kind, name, key): (before, ours)
        for kind, texts, key, before, ours in record["values"]
        for text in texts
        for name in (expand_names(text) if kind == "vnode" and text not in have.vnodes else [text])
    }


def stored(have: State) -> dict[str, Any]:
    return record_in(have.hooks[POLICIES_HOOK].body if POLICIES_HOOK in have.hooks else b"")


def stored_entries(have: State) -> Entries:
    return entries_in(stored(have), have)


def lines_of(settings: list[Setting]) -> str | None:
    return "\n".join(map(str, settings)) or None


def settings_of(lines: str | None) -> list[Setting]:
    return [Setting.parse(line) for line in (lines or "").splitlines()]


def _values_of(side: State | Wanted, kind: str, name: str) -> Mapping[str, str | None]:
    if kind == "server":
        return side.server
    return (side.queues if kind == "queue" else side.vnodes).get(name, {})


class Ledger:
    def __init__(self, wanted: Wanted, source: Source) -> None:
        self.wanted, self.have, self.source = wanted, wanted.have, source
        self.old, self.old_entries = stored(self.have), stored_entries(self.have)
        # An upgrade renames vnodes, so a policy's value on an unknown name is still taken to be the policy's.
        self._by_value = {
            (key, ours): before
            for (kind, name, key), (before, ours) in self.old_entries.items()
            if kind == "vnode" and self._is_gone(name)
        }
        self.entries: Entries = {}
        self.resources: list[str] = []
        self.queues: list[str] = []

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
        if not found or resource.name in self.old["resources"]:
            self.resources.append(resource.name)
        if resource.per_host and resource.name in self.resources:
            self.wanted.placed.setdefault(resource.name, True)

    def dropping(self) -> list[str]:
        """The resources that a policy made and none needs now."""
        return [name for name in self.old["resources"] if name not in self.resources and name in self.have.resources]

    def queue(self, name: str, defaults: dict[str, str]) -> None:
        """`defaults` are for a queue that is made here; the site can change them afterwards."""
        if name in self.old["queues"] or name not in self.have.queues:
            self.queues.append(name)
        unset = {key: text for key, text in defaults.items() if key not in self.have.queues.get(name, {})}
        self.wanted.queues[name] = {**(unset if name in self.queues else {}), **self.wanted.queues.get(name, {})}

    def _held(self, kind: str, name: str, key: str) -> str | None:
        if kind == "sched_config":
            return lines_of(self.have.sched_config.settings.get(key, []))
        return _values_of(self.have, kind, name).get(key)

    def _is_named(self, kind: str, name: str, key: str) -> bool:
        return key in (self.wanted.sched_config if kind == "sched_config" else _values_of(self.wanted, kind, name))

    def _want(self, kind: str, name: str, key: str, text: str | None) -> None:
        if kind == "sched_config":
            self.wanted.sched_config[key] = settings_of(text)
        elif kind == "server":
            self.wanted.server[key] = text
        else:
            (self.wanted.queues if kind == "queue" else self.wanted.vnodes).setdefault(name, {})[key] = text

    def withdraw(self, kind: str, name: str, key: str) -> None:
        """Leave a value as it is after all."""
        if kind == "sched_config":
            self.wanted.sched_config.pop(key, None)
        else:
            self._want(kind, name, key, self._held(kind, name, key))

    def _before(self, kind: str, name: str, key: str) -> str | None:
        held = self._held(kind, name, key)
        before, ours = self.old_entries.get((kind, name, key), (held, held))
        if (kind, name, key) not in self.old_entries and kind == "vnode" and held:
            return self._by_value.get((key, held), held)
        # A value that is still what was there belongs to a run that was cut short.
        return before if held in (ours, before) else held

    def sites_value(self, kind: str, name: str, key: str) -> str | None:
        """What it would be without any policy."""
        if not self._is_named(kind, name, key):
            return self._before(kind, name, key)
        if kind == "sched_config":
            return lines_of(self.wanted.sched_config[key])
        text = _values_of(self.wanted, kind, name)[key]
        return self._by_value.get((key, text), text) if text else None

    def put(self, kind: str, name: str, key: str, text: str) -> None:
        before = self._before(kind, name, key)
        if (kind, name, key) in self.entries:
            before = self.entries[kind, name, key][0]
        elif self._is_named(kind, name, key) and (sites := self.sites_value(kind, name, key)) != text:
            before = sites
        if before != text:
            self.entries[kind, name, key] = (before, text)
        self._want(kind, name, key, text)

    def close(self, variables: dict[str, Any], owes_jobs: bool) -> None:
        """Want back what no policy claims any more, and want the record itself.

        `owes_jobs` stays on record until the run is through, so that one that is cut short still comes to the jobs.
        """
        wanted = self.wanted
        dropped_resources = self.dropping()
        dropped_queues = [name for name in self.old["queues"] if name not in self.queues and name in self.have.queues]
        if dropped_resources or dropped_queues:
            self.source.add_workload(self.have)
        needed = {name: users for name in dropped_resources if (users := self._sites_uses(name, dropped_queues))}
        busy = {name for name in dropped_resources if name in needed or jobs_using(self.have, name)}
        self._undo_values(busy, dropped_queues)
        self.queues += drop_unless_used(wanted, [name for name in dropped_queues if name not in wanted.queues])
        for name in (name for name in dropped_resources if name not in wanted.resources):
            if name in busy:
                self.resources.append(name)
                who = " and ".join(needed.get(name, ["jobs, finished ones included,"]))
                wanted.notes.append(f"Resource {name} stays while {who} name it; a later run removes it")
            else:
                wanted.define(WantedResource(self.have.resources[name], "the policies", absent=True, force=True))
                wanted.placed[name] = False
        final = self._body(variables, self.resources, self.queues, self.entries)
        if final or POLICIES_HOOK in self.have.hooks:
            all_so_far = (
                [*self.old["resources"], *self.resources],
                [*self.old["queues"], *self.queues],
                self.old_entries | self.entries,
            )
            wanted.journal = (
                POLICIES_HOOK,
                WantedHook("the policies", body=self._body(variables or self.old["variables"], *all_so_far, owes_jobs)),
            )
            wanted.hooks[POLICIES_HOOK] = WantedHook("the policies", body=final, absent=not final)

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
        claimed = {(key, ours) for (kind, _, key), (_, ours) in self.entries.items() if kind == "vnode"}
        for (kind, name, key), (before, ours) in self.old_entries.items():
            is_ours = same(
                self.wanted.schema.kind_of(kind, key) if kind != "sched_config" else "string",
                self._held(kind, name, key),
                ours,
            )
            if (kind, name, key) in self.entries or not is_ours:
                continue
            # Waiting jobs need the values that they ask for, and a node that is down has not left its fabric.
            is_needed = kind == "vnode" and (
                key.partition(".")[2] in busy or (self._is_gone(name) and (key, ours) in claimed)
            )
            goes_with_its_queue = kind == "queue" and name in dropped_queues and name not in self.wanted.queues
            if is_needed:
                self.entries[kind, name, key] = before, ours
            elif not goes_with_its_queue and not self._is_named(kind, name, key):
                self._want(kind, name, key, before)

    def _body(
        self,
        variables: dict[str, Any],
        resources: list[str],
        queues: list[str],
        entries: Entries,
        owes_jobs: bool = False,
    ) -> bytes | None:
        alike: dict[tuple[str, str, str | None, str], list[str]] = {}
        for (kind, name, key), (before, ours) in entries.items():
            alike.setdefault((kind, key, before, ours), []).append(name)
        rows = [
            [kind, fold_list(names) if kind == "vnode" else sorted(names), *rest]
            for (kind, *rest), names in alike.items()
        ]
        record = {
            "variables": variables,
            "resources": sorted(set(resources)),
            "queues": sorted(set(queues)),
            "values": sorted(rows, key=str),
        } | ({"owes_jobs": True} if owes_jobs else {})
        return render({"format": FORMAT} | record) if any(record.values()) else None
