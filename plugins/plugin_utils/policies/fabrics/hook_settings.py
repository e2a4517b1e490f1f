"""The picture of the machine by which the hooks judge whether a job fits a fabric."""

from dataclasses import dataclass
from typing import Any

from ...state.model import AVAILABLE, HOST, items, table
from ...state.site_values import is_moms_resource
from ...state.values import is_amount, meaning
from ...want.model import Wanted
from ..name_sets import name_set

# Beyond these the picture is made coarser, so that the hook stays small.
_MOST_VALUES, _MOST_KINDS = 32, 64


@dataclass
class Picture:
    """`ignored` are resources that say nothing of what a host can serve."""

    wanted: Wanted
    routing_queue: str
    ignored: set[str]

    def settings(self, members: dict[str, list[str]], outside: list[str], logins: list[str]) -> dict[str, Any]:
        wanted, spellings = self.wanted, self._matched_resources()

        def view(tied: str | None) -> dict[str, Any]:
            def kinds(names: list[str]) -> list[list[Any]]:
                return self._kinds([name for name in names if wanted.vnode_value(name, "queue") == tied], spellings)

            fabrics = [
                {"name": fabric, "names": name_set(wanted.have, names), "kinds": kinds(names)}
                for fabric, names in members.items()
            ]
            return {"fabrics": fabrics, "outside": kinds(outside)}

        def chunk_defaults(values: dict[str, str]) -> dict[str, str]:
            return {
                name.lower(): text for name, text in sorted(table(values, "default_chunk").items()) if name in spellings
            }

        defaults = chunk_defaults(wanted.server_values())
        tied = {wanted.vnode_value(name, "queue") for name in wanted.have.vnodes}
        views = {}
        for name in sorted(wanted.queue_names()):
            own = chunk_defaults(wanted.queue(name))
            if own or name in tied:
                views[name] = {"chunk_defaults": defaults | own} | (view(name) if name in tied else {})
        return view(None) | {
            "routing_queue": self.routing_queue,
            "other_routers": sorted(
                name
                for name in wanted.queue_names()
                if "route_destinations" in wanted.queue(name) and name != self.routing_queue
            ),
            "logins": name_set(wanted.have, logins),
            "spellings": spellings,
            "resources": {name.lower(): kind for name, kind in spellings.items()},
            "chunk_defaults": defaults,
            "views": views,
        }

    def _matched_resources(self) -> dict[str, str]:
        """The host resources by which the hooks judge whether a job fits."""
        wanted, have = self.wanted, self.wanted.have
        placed = wanted.placed_resources()
        found = {}
        for resource in wanted.remaining_resources():
            name = resource.name
            if name in self.ignored or not resource.per_host or is_moms_resource(name):
                continue
            if resource.type == "boolean" or (name in placed and is_amount(resource.type)):
                found[name] = "boolean" if resource.type == "boolean" else "amount"
            elif (
                name in placed
                and len({wanted.vnode_value(each, AVAILABLE + name) for each in have.vnodes}) <= _MOST_VALUES
            ):
                found[name] = "values"
        return found

    def _kinds(self, names: list[str], spellings: dict[str, str]) -> list[list[Any]]:
        wanted = self.wanted
        hosts: dict[str, list[tuple[str | None, ...]]] = {}
        for name in names:
            texts = tuple(wanted.vnode_value(name, AVAILABLE + resource) for resource in spellings)
            hosts.setdefault(wanted.have.vnodes[name].get(HOST, name), []).append(texts)
        counts: dict[tuple[tuple[str | None, ...], ...], int] = {}
        for vnodes in map(tuple, hosts.values()):
            counts[vnodes] = counts.get(vnodes, 0) + 1
        kinds = [[count, self._host(vnodes, spellings)] for vnodes, count in counts.items()]
        return kinds if len(kinds) <= _MOST_KINDS else [[len(hosts), _best_of([host for _, host in kinds])]]

    def _host(self, vnodes: tuple[tuple[str | None, ...], ...], spellings: dict[str, str]) -> dict[str, Any]:
        host: dict[str, Any] = {}
        for (name, kind), texts in zip(spellings.items(), zip(*vnodes, strict=True), strict=True):
            values = [meaning(self.wanted.schema.resource(name).type, text) for text in texts if text]
            if values and kind == "amount":
                host[name.lower()] = sum(value for value in values if isinstance(value, int | float))
            elif values:
                host[name.lower()] = (
                    "True" in values if kind == "boolean" else sorted({item for text in texts for item in items(text)})
                )
        return host


def _best_of(hosts: list[Any]) -> dict[str, Any]:
    """A host that has whatever any of them has. None stands for a boolean that may be either."""
    best: dict[str, Any] = {}
    for name in sorted({name for host in hosts for name in host}):
        values = [host[name] for host in hosts if name in host]
        if isinstance(values[0], bool):
            best[name] = None
        elif isinstance(values[0], list):
            best[name] = sorted({item for each in values for item in each})
        else:
            best[name] = max(values)
    return best
