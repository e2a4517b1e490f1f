"""Translates Torque's `print server` and `pbsnodes -a` into variables for a PBS."""

import re
from typing import Any

from ..state import catalog
from ..state.model import AVAILABLE, State, Values, has_state
from ..state.schema import Schema
from ..state.values import spell
from ..state.versions import NEWEST
from .description import Description
from .rules import fold_rules

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")
# Counters, and what only looks like the PBS attribute of the same name.
_REPORTED = {"pbs_version", "next_job_number", "server_state", "total_jobs", "state_count", "net_counter"}
_DIFFERENT = {"log_events", "resources_max.nodes", "resources_min.nodes", "node_pack", "default_node"}


class Translation:
    def __init__(self, torque: State) -> None:
        self.torque, self.result = torque, Description()
        self.schema = Schema(State({}, NEWEST, resources=dict(catalog.builtin_resources(NEWEST))))
        self.resources: dict[str, Any] = {}

    def describe(self) -> Description:
        torque = self.torque
        rules = fold_rules(torque, {name: self._node(name, node) for name, node in torque.vnodes.items()})
        queues = {name: self._attributes("queue", f"queue {name}", values) for name, values in torque.queues.items()}
        server = self._attributes("server", "server", torque.server)
        variables = {
            "pbs_resources": self.resources,
            "pbs_vnodes": rules,
            "pbs_queues": queues,
            "pbs_server_attributes": server,
        }
        self.result.variables = {name: value for name, value in variables.items() if value}
        self.result.notes = list(dict.fromkeys(self.result.notes))
        return self.result

    def _properties(self, text: str) -> list[str]:
        """The boolean resources that stand for these node properties."""
        names = []
        for word in re.findall(r"[^,:\s]+", text):
            if not _NAME.fullmatch(word) or self.schema.find(word):
                self.result.notes.append(
                    f"No equivalent: the property {word!r} cannot be the name of a custom resource"
                )
                continue
            names.append(next((name for name in self.resources if name.lower() == word.lower()), word))
            self.resources[names[-1]] = {"type": "boolean", "flag": "h"}
        return names

    def _node(self, name: str, node: Values) -> dict[str, Any]:
        values: dict[str, Any] = {AVAILABLE + each: True for each in self._properties(node.get("properties", ""))}
        for key, resource in (("np", "ncpus"), ("gpus", "ngpus")):
            if node.get(key, "").isdecimal() and int(node[key]):
                values[AVAILABLE + resource] = int(node[key])
        if AVAILABLE + "ngpus" in values:
            self.resources["ngpus"] = {"type": "long", "flag": "hn"}
        try:
            values |= {"comment": spell("string", node["note"])} if node.get("note") else {}
        except ValueError as error:
            self.result.notes.append(f"No equivalent: the note on {name}: {error}")
        return values | ({"state": "offline"} if has_state(node, "offline") else {})

    def _attributes(self, kind: str, title: str, given: Values) -> dict[str, object]:
        values: Values = {}
        for key, text in given.items():
            if key == "resources_default.neednodes":
                values |= {f"default_chunk.{name}": "True" for name in self._properties(text)}
            elif key == "keep_completed" and kind == "server" and text.isdecimal():
                values |= {"job_history_enable": "True", "job_history_duration": spell("time", text)}
            elif key not in _REPORTED:
                try:
                    if key in _DIFFERENT:
                        raise ValueError(key)
                    known = self.schema.key(kind, key)
                    values[known] = spell(self.schema.kind_of(kind, known), text)
                except ValueError:
                    self.result.notes.append(f"No equivalent: {title} {key} = {text}")
        is_routing = values.get("queue_type") == "Route"
        for key in list(values):
            if is_routing and key.partition(".")[0] in catalog.EXECUTION_ONLY:
                self.result.notes.append(f"No equivalent on a routing queue: {title} {key} = {values.pop(key)}")
        typed = self.schema.typed(kind, values)
        if "default_chunk" in typed:
            typed["default_chunk"] = {key.partition(".")[2]: True for key in values if key.startswith("default_chunk.")}
        return typed
