"""A queue for each interconnect, and what the hooks need in order to keep each job on one."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from ...errors import PbsError, blame
from ...hooks.harmful import MOVER_CODE, MOVER_HOOK
from ...hooks.render import render
from ...ranges import fold_names
from ...request.names import without_vnode_number
from ...request.spellings import Request
from ...request.text import is_true
from ...state.model import AVAILABLE, HOST, VNTYPE, Resource, Values, is_stale, items
from ...state.values import amount
from ...want import fields
from ...want.declared import keys_of
from ...want.model import Changes, WantedHook
from ...want.selection import SELECTORS, select
from ..interface import Policy, Surroundings, Variables
from ..ledger import SOURCE, Ledger
from ..name_sets import name_set
from .hook_code.choice import LOGIN, MOVING
from .hook_code.moving import ANY_FABRIC, DONE, MAY_USE, NEXT_SELECT, next_select_of
from .hook_settings import picture

FABRIC = AVAILABLE + "fabric"
# The server writes a periodic hook's freq into a buffer of four digits.
_LONGEST_INTERVAL = 9999
_OPEN = {"enabled": "True", "started": "True"}


def _checked(fabrics: object, routing: object) -> dict[str, Any]:
    specs = {}
    for name, value in fields.mapping("pbs_fabrics", fabrics).items():
        source = f"pbs_fabrics.{name}"
        if fields.check_name(source, name, 15).lower() in (LOGIN, MOVING, "fabric", ANY_FABRIC, NEXT_SELECT):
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
            # pbs_queues may add to it, and would take a new queue for an execution queue.
            if self.routing["queue"] not in self.wanted.have.queues:
                self.wanted.queues[self.routing["queue"]] = {"queue_type": "Route"}
        self.has_mover = len(self.specs) > 1 and self.wanted.have.version.has_periodic_server_hooks
        if self.has_mover:
            ledger.define("pbs_fabrics", Resource(NEXT_SELECT, "string"))
        for name in self.specs:
            ledger.define(f"pbs_fabrics.{name}", Resource(name, "boolean", "h"))
            ledger.define(f"pbs_fabrics.{name}", Resource(MAY_USE + name, "string"))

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
        return [*self.specs, "fabric"] if self.specs else []

    def hooks(self, settings: dict[str, Any]) -> dict[str, WantedHook]:
        if len(self.specs) < 2:
            return {}
        if not self.has_mover:
            self.wanted.notes.append(
                "Before PBS 18.1 no hook can move a waiting job: one that names no fabric waits for the first that is large enough"
            )
            return {}
        attributes: Changes = {"event": "periodic", "freq": str(self.routing["interval_seconds"]), "alarm": "300"}
        # The mover looks at the machine itself.
        own = {key: value for key, value in settings["fabrics"].items() if key != "hosts"}
        body = render({"fabrics": own, "resources": settings["resources"]}, MOVER_CODE)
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
        # Otherwise such a job would be routed only later, and be deleted then if no fabric takes it.
        for key in sorted({"route_held_jobs", "route_waiting_jobs"} - wanted.queues[queue].keys()):
            ledger.put("queue", queue, key, "True")
        if self.routing["default"]:
            if wanted.server.get("default_queue", queue) != queue:
                raise PbsError("pbs_fabric_routing.default: pbs_server_attributes names another default_queue")
            ledger.put("server", "", "default_queue", queue)
        fabrics = [{"name": fabric, "names": self._name_set(names)} for fabric, names in members.items()]
        own = {"fabrics": fabrics, "logins": self._name_set(logins), "has_mover": self.has_mover}
        return {"fabrics": own | picture(wanted, list(members), set(ledger.dropping()))}

    def _name_set(self, names: list[str]) -> dict[str, list[list[int]]]:
        have = self.wanted.have
        return name_set(have, names, (without_vnode_number(name) for name in names if is_stale(have.vnodes[name])))

    @cached_property
    def _former(self) -> set[str]:
        """The fabrics on record, also those that are going."""
        return {entry.ours for place, entry in self.ledger.old.entries.items() if place.key == FABRIC} - {LOGIN}

    def take_back(self, request: Request, dropped: Sequence[str]) -> None:
        gone = self._former.intersection(dropped)
        if NEXT_SELECT in dropped and (select := next_select_of(request.resources)):
            request.replace_select(select)
            request.set_job_wide(NEXT_SELECT, DONE)
        chunks = [request.values(index) for index in request.indexes()]
        is_named_otherwise = any(
            "host" in chunk or "vnode" in chunk or chunk.get("fabric") in self._former for chunk in chunks
        )
        are_pins_ours = is_true(request.resources.get(ANY_FABRIC)) or is_named_otherwise
        for index, chunk in enumerate(chunks):
            is_outside = all(chunk.get(name) == "False" for name in self._former)
            for name in gone:
                if is_outside or (are_pins_ours and chunk.get(name) == "True"):
                    request.drop(index, name)
            if "fabric" in dropped and chunk.get("fabric") == LOGIN and request.queue not in self.ledger.old.queues:
                request.drop(index, "fabric")
        if ANY_FABRIC in dropped and ANY_FABRIC in request.resources:
            request.set_job_wide(ANY_FABRIC, "False")

    def former_marks(self) -> list[str]:
        return [*self._former, "fabric"]

    def has_lost_its_queue(self, job: Values) -> bool:
        ledger, queue = self.ledger, job.get("queue")
        was_default = ledger.old.variables.get("fabric_routing", {}).get("default")
        is_going = queue in ledger.old.queues and queue not in (*self.specs, self.routing.get("queue"))
        was_routed = any(key.startswith((f"Resource_List.{ANY_FABRIC}", f"Resource_List.{MAY_USE}")) for key in job)
        return bool(was_default and is_going and was_routed)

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
        ledger.put("queue", fabric, f"resources_min.{MAY_USE}{fabric}", "yes")
        if "resources_max.nodect" not in self.wanted.queues[fabric]:
            ledger.put(
                "queue", fabric, "resources_max.nodect", str(len({vnodes[name].get(HOST, name) for name in names}))
            )


POLICY = Fabrics
