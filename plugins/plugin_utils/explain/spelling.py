"""Checks a request's resources as qsub and the server do."""

import re
from dataclasses import dataclass

from ..errors import did_you_mean
from ..request.job import ARRANGEMENTS
from ..request.obstacles import Refused
from ..request.resource_table import ResourceTable
from ..request.spellings import chunks_of_nodes
from ..request.text import parse_select
from ..state.model import Resource, State
from ..state.schema import Schema

_SHARINGS = ("excl", "exclhost", "shared")
# For each type: the pattern of what a job may ask for, and that in words.
_FORMS = {
    "long": (r"\+?\d+|-0+", "a whole number that is not negative"),
    "size": (r"\+?\d+[kmgtp]?[bw]?", "a whole number and a unit, like 1536mb"),
    "float": (r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", "a number"),
    "time": (r"(\d+:){0,2}\d+(\.\d*)?|(\d+:){1,2}", "seconds or HH:MM:SS"),
    "boolean": (r"true|false|[tfyn01]", "true or false"),
}


@dataclass
class Spelling:
    have: State
    schema: Schema
    table: ResourceTable

    def named(self, given: dict[str, str]) -> dict[str, str]:
        """By their defined names, without those that have no value. All that is wrong with them is named at once."""
        resources, problems = {}, []
        for name, value in given.items():
            try:
                resources[self._resource(name, value).name] = value
            except Refused as problem:
                problems.append(problem)
        _raise_all(problems)
        return {name: value for name, value in resources.items() if value}

    def check(self, resources: dict[str, str]) -> None:
        """How they go together, and what is inside select, nodes and place."""
        checks = {"place": self._check_place, "select": self._check_select, "nodes": self._check_nodes}
        problems = []
        for name, value in resources.items():
            try:
                self._check_companions(self.schema.resource(name), set(resources))
                if name in checks:
                    checks[name](value)
            except Refused as problem:
                problems.append(problem)
        _raise_all(problems)

    def _resource(self, name: str, value: str, chunk: int | None = None) -> Resource:
        resource = self.schema.find(name)
        if not resource:
            hint = did_you_mean(name, self.have.resources)
            raise Refused(f"Unknown resource: {name}{hint or '.'}", name, chunk)
        if set(resource.flag) & set("ri"):
            raise Refused(f"{name} is read-only: only PBS or an admin sets it.", name, chunk)
        text = value if chunk is None else value.strip("'\"")
        if not text and (chunk is not None or (resource.builtin and resource.type in ("long", "string"))):
            raise Refused(f"Illegal value for {name}: it is empty.", name, chunk)
        pattern, in_words = _FORMS.get(resource.type, (".*", ""))
        if resource.type == "long" and (name == "nice" or not resource.builtin):
            pattern, in_words = r"[-+]?\d+", "a whole number"
        if resource.type == "float" and not self.have.version.checks_floats:
            pattern = ".*"
        if text and not re.fullmatch(pattern, text, re.I | re.S | re.A):
            raise Refused(f"Illegal value for {name}: {text!r} is not {in_words}.", name, chunk)
        if resource.name in ("host", "vnode") and chunk is None and re.search(r"[:=+]", value):
            raise Refused(f"Illegal value for {name}: it takes one value, not the chunks {value}.", name)
        return resource

    def _check_companions(self, resource: Resource, given: set[str]) -> None:
        if resource.name == "nodes" and given & {"select", "place"}:
            raise Refused("-l nodes cannot be used with select or place.", "nodes")
        if resource.per_host and given & {"select", "place"}:
            raise Refused(
                f'-l {resource.name}= cannot be used with "select" or "place": it belongs inside each chunk.',
                resource.name,
            )
        if resource.name == "place" and not given & {"select", "nodes"}:
            raise Refused('A job cannot have "place" without "select".', "place")

    def _check_place(self, place: str) -> None:
        words = place.split(":")
        groups = [word[6:] for word in words if word.lower().startswith("group=")]
        counts = [sum(word.lower() in choices for word in words) for choices in (ARRANGEMENTS, _SHARINGS)]
        if max(*counts, len(groups)) > 1 or sum(counts) + len(groups) != len(words):
            choices = f"{'|'.join(ARRANGEMENTS)}, {'|'.join(_SHARINGS)} and group="
            raise Refused(f"Illegal value for place: {place} is not one each of {choices}.", "place")
        for name in groups:
            resource = self.schema.find(name)
            if not resource or not resource.type.startswith("string"):
                raise Refused(f"place=group={name} needs a resource of type string or string_array.", "place")

    def _check_select(self, select: str) -> None:
        if re.search(r"^[+:]|[+:]$|[+:][+:]", select):
            raise Refused(f"Illegal value for select: {select} has an empty part.", "select")
        for position, (_, pairs) in enumerate(parse_select(select)):
            seen = set()
            for name, value in pairs:
                resource = self._resource(name, value, position)
                if not resource.per_host:
                    raise Refused(
                        f'{name} is job-wide, so it is invalid in "select": give it its own -l.', name, position
                    )
                if name in seen:
                    raise Refused(f"{name} stands twice in one chunk.", "select")
                seen.add(name)
        if not any(count for count, _ in parse_select(select)):
            raise Refused("Illegal value for select: it has no chunk with a count of 1 or more.", "select")

    def _check_nodes(self, nodes: str) -> None:
        for position, (_, pairs) in enumerate(chunks_of_nodes(self.table, {"nodes": nodes})):
            for name, value in pairs:
                if name == "host" and value in self.have.hosts and value.lower() not in self.table.vnode_names:
                    reason = f"-l nodes= takes a vnode's name, and {value} is a host of several vnodes"
                    raise Refused(f"Unknown resource: {value}. {reason}.", "nodes")
                if name == "host" and value.lower() not in self.table.vnode_names:
                    self._resource(value, "True", position)
                elif not self._resource(name, value, position).per_host:
                    raise Refused(f"{name} is job-wide, so it is invalid in nodes: give it its own -l.", "nodes")


def _raise_all(problems: list[Refused]) -> None:
    if problems:
        raise Refused(" ".join(map(str, problems)), problems[0].resource, problems[0].chunk, problems[0].instead)
