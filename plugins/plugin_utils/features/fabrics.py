"""A queue for each interconnect, and what the hooks need in order to keep each job on one."""

from typing import Any

from ..errors import PbsError, blame
from ..hooks.bodies.fabrics import ANY_FABRIC, LOGIN
from ..ranges import fold_names
from ..state.model import AVAILABLE, HOST, VNTYPE, Resource, is_stale, items, table
from ..state.site_values import is_moms_resource
from ..state.values import amount, is_amount, meaning
from ..want import fields
from ..want.selection import SELECTORS, AskAlps, select
from .ledger import Ledger
from .name_sets import name_set

FABRIC = AVAILABLE + "fabric"
# Beyond these the hook's picture of the machine is made coarser, so that it stays small.
_MOST_VALUES, _MOST_KINDS = 32, 64
# The server writes a periodic hook's freq into a buffer of four digits.
_LONGEST_INTERVAL = 9999
_OPEN = {"enabled": "True", "started": "True"}


def read_variables(fabrics: object, routing: object) -> dict[str, Any]:
    specs = {}
    for name, value in fields.mapping("pbs_fabrics", fabrics).items():
        source = f"pbs_fabrics.{name}"
        if fields.check_name(source, name, 15).lower() in (LOGIN, "fabric"):
            raise PbsError(f"{source}: this name is taken")
        specs[name] = {"names": value} if isinstance(value, str | list) else fields.mapping(source, value, SELECTORS)
    given = fields.mapping("pbs_fabric_routing", routing, ("queue", "default", "interval_seconds"))
    with blame("pbs_fabric_routing.interval_seconds"):
        interval = max(1, int(amount("long", str(given.get("interval_seconds") or 30))))
        if interval > _LONGEST_INTERVAL:
            raise ValueError(f"PBS cannot run a periodic hook less often than every {_LONGEST_INTERVAL} seconds")
    queue = fields.check_name("pbs_fabric_routing.queue", str(given.get("queue") or "fabrics"), 15)
    route = {
        "queue": queue,
        "default": fields.flag("pbs_fabric_routing.default", given.get("default")),
        "interval_seconds": interval,
    }
    return {"fabrics": specs, "fabric_routing": route} if specs else {}


class Fabrics:
    def __init__(self, ledger: Ledger, variables: dict[str, Any], ask_alps: AskAlps) -> None:
        self.ledger, self.wanted, self.ask_alps = ledger, ledger.wanted, ask_alps
        self.specs, self.routing = variables.get("fabrics", {}), variables.get("fabric_routing", {})
        if self.specs:
            ledger.define("pbs_fabrics", Resource("fabric", "string_array", "h"))
            ledger.define("pbs_fabrics", Resource(ANY_FABRIC, "boolean"))
            self.wanted.placed["fabric"] = True
        for name in self.specs:
            ledger.define(f"pbs_fabrics.{name}", Resource(name, "boolean", "h"))

    def want(self) -> dict[str, Any] | None:
        """Returns the settings of the hooks."""
        if not self.specs:
            return None
        ledger, wanted, members = self.ledger, self.wanted, self._members()
        inside = {name for names in members.values() for name in names}
        rest = wanted.have.live([name for name in wanted.have.vnodes if name not in inside])
        logins = [name for name in rest if "cray_login" in items(wanted.vnode_value(name, VNTYPE))]
        for name in logins:
            ledger.put("vnode", name, FABRIC, LOGIN)
        for fabric, names in members.items():
            self._want_fabric(fabric, names)
        queue = self.routing["queue"]
        ledger.queue(queue, {"queue_type": "Route"} | _OPEN)
        ledger.put("queue", queue, "route_destinations", ",".join(members))
        if self.routing["default"]:
            if wanted.server.get("default_queue", queue) != queue:
                raise PbsError("pbs_fabric_routing.default: pbs_server_attributes names another default_queue")
            ledger.put("server", "", "default_queue", queue)
        return self._settings(members, [name for name in rest if name not in logins], logins)

    def _members(self) -> dict[str, list[str]]:
        have, members = self.wanted.have, {}
        taken: set[str] = set()
        for fabric, spec in self.specs.items():
            source = f"pbs_fabrics.{fabric}"
            names = select(self.wanted, source, spec, self.ask_alps)
            if not names:
                raise PbsError(f"{source}: no vnode matches it")
            if both := taken.intersection(names):
                raise PbsError(f"{source}: {fold_names(both)} are on an earlier fabric too")
            down = [
                name
                for name, vnode in have.vnodes.items()
                if vnode.get(FABRIC) == fabric and is_stale(vnode) and AVAILABLE + "PBScraynid" in vnode
            ]
            members[fabric] = list(dict.fromkeys(names + down))
            taken.update(names)
        return members

    def _want_fabric(self, fabric: str, names: list[str]) -> None:
        ledger, vnodes = self.ledger, self.wanted.have.vnodes
        for name in names:
            ledger.put("vnode", name, FABRIC, fabric)
            ledger.put("vnode", name, AVAILABLE + fabric, "True")
        ledger.queue(fabric, {"queue_type": "Execution"} | _OPEN)
        ledger.put("queue", fabric, "default_chunk.fabric", fabric)
        if "resources_max.nodect" not in self.wanted.queues[fabric]:
            ledger.put(
                "queue", fabric, "resources_max.nodect", str(len({vnodes[name].get(HOST, name) for name in names}))
            )

    def _settings(self, members: dict[str, list[str]], outside: list[str], logins: list[str]) -> dict[str, Any]:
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
            "routing_queue": self.routing["queue"],
            "other_routers": sorted(
                name
                for name in wanted.queue_names()
                if "route_destinations" in wanted.queue(name) and name != self.routing["queue"]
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
        for name in sorted(
            (have.resources.keys() | wanted.resources.keys())
            - {"host", "vnode", "fabric", *self.specs, *self.ledger.dropping()}
        ):
            resource = wanted.schema.resource(name)
            if (
                not resource.per_host
                or is_moms_resource(name)
                or (name in wanted.resources and wanted.resources[name].absent)
            ):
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
        best[name] = (
            None
            if isinstance(values[0], bool)
            else sorted({item for each in values for item in each})
            if isinstance(values[0], list)
            else max(values)
        )
    return best
