"""The record of what the policies changed.

It is the body of a hook without events. It therefore lives in PBS, and travels with snapshots and upgrades.
"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..errors import PbsError
from ..hooks.names import POLICIES_HOOK
from ..hooks.render import render, settings_in
from ..ranges import expand_names, fold_list
from ..state.model import State

FORMAT = 1


class Place(NamedTuple):
    """Where one value stands. `kind` is server, queue, vnode or sched_config; only queues and vnodes have a name."""

    kind: str
    name: str
    key: str


class Entry(NamedTuple):
    before: str | None
    ours: str


@dataclass
class Record:
    variables: dict[str, Any] = field(default_factory=dict)
    # What the policies made.
    resources: list[str] = field(default_factory=list)
    queues: list[str] = field(default_factory=list)
    entries: dict[Place, Entry] = field(default_factory=dict)
    # It stays on record until the run is through, so that one that is cut short still comes to the jobs.
    has_jobs_to_alter: bool = False

    @classmethod
    def installed(cls, have: State) -> "Record":
        return cls.from_body(have.hooks[POLICIES_HOOK].body if POLICIES_HOOK in have.hooks else b"", have)

    @classmethod
    def from_body(cls, body: bytes, have: State) -> "Record":
        stored = settings_in(body)
        if body and stored.get("format") != FORMAT:
            raise PbsError(f"The hook {POLICIES_HOOK} was edited, or is from a newer version of this collection.")
        entries = {}
        for kind, texts, key, before, ours in stored.get("values", []):
            entry = Entry(before, ours)
            for text in texts:
                is_range = kind == "vnode" and text not in have.vnodes
                for name in expand_names(text) if is_range else [text]:
                    entries[Place(kind, name, key)] = entry
        resources, queues = stored.get("resources", []), stored.get("queues", [])
        return cls(stored.get("variables", {}), resources, queues, entries, stored.get("owes_jobs", False))

    def body(self) -> bytes | None:
        """None if there is nothing to record."""
        alike: dict[tuple[str, str, Entry], list[str]] = {}
        for (kind, name, key), entry in self.entries.items():
            alike.setdefault((kind, key, entry), []).append(name)
        rows = [
            [kind, fold_list(names) if kind == "vnode" else sorted(names), key, *entry]
            for (kind, key, entry), names in alike.items()
        ]
        stored: dict[str, Any] = {
            "variables": self.variables,
            "resources": sorted(set(self.resources)),
            "queues": sorted(set(self.queues)),
            "values": sorted(rows, key=str),
        }
        if self.has_jobs_to_alter:
            stored["owes_jobs"] = True
        return render({"format": FORMAT} | stored) if any(stored.values()) else None
