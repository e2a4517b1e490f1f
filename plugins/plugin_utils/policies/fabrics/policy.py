"""A queue for each interconnect, and what the hooks need in order to keep each job on one."""

from typing import Any

from ...errors import PbsError, blame
from ...hooks.harmful import MOVER_CODE, MOVER_HOOK
from ...hooks.render import render
from ...ranges import fold_names
from ...state.model import AVAILABLE, HOST, VNTYPE, Resource, is_stale, items
from ...state.values import amount
from ...want import fields
from ...want.declared import keys_of
from ...want.model import Changes, WantedHook
from ...want.selection import SELECTORS, select
from ..interface import Policy, Surroundings, Variables
from ..ledger import SOURCE, Ledger
from .hook_code.rules import ANY_FABRIC, LOGIN
from .hook_settings import Picture

FABRIC = AVAILABLE + "fabric"
# The server writes a periodic hook's freq into a buffer of four digits.
_LONGEST_INTERVAL = 9999
_OPEN = {"enabled": "True", "started": "True"}


def _checked(fabrics: object, routing: object) -> dict[str, Any]:
    specs = {}
    for name, value in fields.mapping("pbs_fabrics", fabrics).items():
        source = f"pbs_fabrics.{name}"
        if fields.check_name(source, name, 15).lower() in (LOGIN, "fabric"):
            raise PbsError(f"{source}: this name is taken")
        specs[name] = {"names": value} if isinstance(value, str | list) else fields.mapping(source, value, SELECTORS)
    given = fields.mapping("pbs_fabric_routing", routing, keys_of("fabric_routing"))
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


class Fabrics(Policy):
    hook_names = (MOVER_HOOK,)

    def __init__(self, variables: Variables, surroundings: Surroundings) -> None:
        super().__init__(variables, surroundings)
        ledger = self.ledger
        self.specs, self.routing = variables.get("fabrics", {}), variables.get("fabric_routing", {})
        if self.specs:
            ledger.define("pbs_fabrics", Resource("fabric", "string_array", "h"))
            ledger.define("pbs_fabrics", Resource(ANY_FABRIC, "boolean"))
            self.wanted.placed["fabric"] = True
        for name in self.specs:
            ledger.define(f"pbs_fabrics.{name}", Resource(name, "boolean", "h"))

    @staticmethod
    def read_variables(given: Variables, ledger: Ledger) -> Variables:
        return _checked(given.get("fabrics"), given.get("fabric_routing"))

    @staticmethod
    def parts(variables: Variables) -> dict[str, Any]:
        if "fabrics" not in variables:
            return {}
        # As a list, since their order counts.
        return {"pbs_fabrics": (list(variables["fabrics"].items()), variables["fabric_routing"])}

    @staticmethod
    def from_parts(parts: dict[str, Any]) -> Variables:
        fabrics, routing = parts.get("pbs_fabrics", ([], {}))
        return {"fabrics": dict(fabrics), "fabric_routing": routing}

    @staticmethod
    def changes_requests(variables: Variables) -> bool:
        return "fabrics" in variables

    def needs_submission_hook(self) -> bool:
        return bool(self.specs)

    def marks(self) -> list[str]:
        return list(self.specs)

    def hooks(self, settings: dict[str, Any]) -> dict[str, WantedHook]:
        if len(self.specs) < 2:
            return {}
        if not self.wanted.have.version.has_periodic_server_hooks:
            self.wanted.notes.append(
                "Before PBS 18.1 no hook can move a waiting job: one that names no fabric waits for the first that is large enough"
            )
            return {}
        attributes: Changes = {"event": "periodic", "freq": str(self.routing["interval_seconds"]), "alarm": "300"}
        body = render({"fabrics": settings["fabrics"]}, MOVER_CODE)
        return {MOVER_HOOK: WantedHook(SOURCE, attributes | {"enabled": "true"}, body)}

    def want(self) -> dict[str, Any]:
        if not self.specs:
            return {"fabrics": None}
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
        picture = Picture(wanted, queue, {"host", "vnode", "fabric", *self.specs, *ledger.dropping()})
        return {"fabrics": picture.settings(members, [name for name in rest if name not in logins], logins)}

    def _members(self) -> dict[str, list[str]]:
        have, members = self.wanted.have, {}
        taken: set[str] = set()
        for fabric, spec in self.specs.items():
            source = f"pbs_fabrics.{fabric}"
            names = select(self.wanted, source, spec)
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


POLICY = Fabrics
