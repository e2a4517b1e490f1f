"""Keeps plain jobs off Xeon Phi nodes."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from ...errors import PbsError
from ...request.resource_table import ResourceTable
from ...request.spellings import Request
from ...state.catalog import unset_first
from ...state.model import AVAILABLE, VNTYPE, Resource, items, table
from ...state.sched_config import Setting, lines_of, settings_of
from ...want import fields
from ...want.model import Wanted
from ..interface import Policy, Surroundings, Variables
from ..ledger import Ledger
from ..name_sets import name_set
from .hook_code.rules import (
    LEGACY_VNTYPE,
    asks_for_others,
    asks_for_xeon_phi,
    mark_chunks,
    reserved_xeon_phi,
    xeon_phi_chunks,
)

SOURCE = "pbs_xeon_phi.fence"
CLOSED = ("queue", "strict")
KINDS = ("none", "priority", "sort_key", *CLOSED)
MARK = "xeon_phi"
DEFAULT, _SELECT = f"default_chunk.{MARK}", "resources_default.select"
LOW_PRIORITY = "-100"


def _checked(given: dict[str, Any], installed: dict[str, Any]) -> dict[str, Any]:
    """retire_vntype is run once and leaves no variable behind, so its translation stays until it is switched off."""
    legacy = fields.flag(
        "pbs_xeon_phi.legacy_vntype", given.get("legacy_vntype"), installed.get("legacy_vntype", False)
    )
    kind = fields.choice(SOURCE, given.get("fence") or ("strict" if legacy else None), KINDS)
    if legacy and kind != "strict":
        raise PbsError(
            f"{SOURCE}: translating {LEGACY_VNTYPE} needs the strict fence; to end that, set pbs_xeon_phi.legacy_vntype to false"
        )
    variables: dict[str, Any] = {"fence": kind} if kind != "none" else {}
    if kind == "queue":
        variables["queue"] = fields.check_name("pbs_xeon_phi.queue", str(given.get("queue") or "xeon_phi"), 15)
    return variables | ({"legacy_vntype": True} if legacy else {})


def mark_table(wanted: Wanted, defaults: str) -> str:
    """Where the mark goes for a default that asks for Xeon Phi. One in resources_default is job-wide."""
    return defaults if wanted.have.version.matches_job_wide_booleans else "default_chunk"


class Fence(Policy):
    def __init__(self, variables: Variables, surroundings: Surroundings) -> None:
        super().__init__(variables, surroundings)
        self.variables, self.phi = variables.get("xeon_phi", {}), surroundings.xeon_phi
        self.kind = self.variables.get("fence") if self.phi.alps else None
        self.vnodes = [name for _, _, names in self.phi.nodes for name in names]
        if self.kind in CLOSED:
            self.ledger.define(SOURCE, Resource(MARK, "boolean", "h"))

    @staticmethod
    def read_variables(given: Variables, ledger: Ledger) -> Variables:
        own = _checked(fields.mapping("pbs_xeon_phi", given.get("xeon_phi")), ledger.old.variables.get("xeon_phi", {}))
        return {"xeon_phi": own} if own else {}

    @staticmethod
    def parts(variables: Variables) -> dict[str, Any]:
        return {SOURCE: variables["xeon_phi"]} if "xeon_phi" in variables else {}

    @staticmethod
    def from_parts(parts: dict[str, Any]) -> Variables:
        return {"xeon_phi": {"legacy_vntype": False} | parts.get(SOURCE, {})}

    @staticmethod
    def changes_requests(variables: Variables) -> bool:
        return variables.get("xeon_phi", {}).get("fence") in CLOSED

    def needs_submission_hook(self) -> bool:
        return self.kind in CLOSED

    def marks(self) -> list[str]:
        return [MARK] if self.kind in CLOSED else []

    def want(self) -> dict[str, Any]:
        if self.kind == "priority":
            self._want_used_last(Setting("sort_priority HIGH"))
            for name in self.vnodes:
                if self.ledger.sites_value("vnode", name, "Priority") is None:
                    self.ledger.put("vnode", name, "Priority", LOW_PRIORITY)
        elif self.kind == "sort_key":
            self._want_used_last(Setting(f"hbmem {unset_first(self.wanted.have.version)}"))
        return {"fence": self._want_closed() if self.kind in CLOSED else None}

    def take_back(self, request: Request, dropped: Sequence[str]) -> None:
        if MARK not in dropped or not self.phi.alps:
            return
        _, is_all_reserved = reserved_xeon_phi(self._settings, request)
        for index in request.indexes():
            chunk = request.values(index)
            asks = is_all_reserved or asks_for_xeon_phi(self._settings, chunk | {MARK: ""})
            # The hook spells its marks in just this way.
            if chunk.get(MARK) == str(asks) and (asks or asks_for_others(self._settings, chunk)):
                request.drop(index, MARK)

    def _want_used_last(self, key: Setting) -> None:
        ledger = self.ledger
        others = [
            each
            for each in settings_of(ledger.sites_value("sched_config", "", "node_sort_key"))
            if each.value.split()[:1] != key.value.split()[:1]
        ]
        ledger.put("sched_config", "", "node_sort_key", str(lines_of([key, *others])))

    def _want_closed(self) -> dict[str, Any]:
        ledger, wanted, settings = self.ledger, self.wanted, self._settings
        for name in self.vnodes:
            ledger.put("vnode", name, AVAILABLE + MARK, "True")
        if self.kind == "queue":
            ledger.queue(settings["queue"], {"queue_type": "Execution", "enabled": "True", "started": "True"})
        by_default = self._want_defaults("server", "", settings)
        opened = [name for name in wanted.queue_names() if self._want_defaults("queue", name, settings, by_default)]
        if ledger.sites_value("server", "", DEFAULT) != "True":
            ledger.put("server", "", DEFAULT, "False")
        return settings | {
            "has_open_queues": bool(opened) or by_default,
            "queues": sorted(opened) if self.kind == "queue" else None,
        }

    def _want_defaults(self, kind: str, name: str, settings: dict[str, Any], server_is_open: bool = False) -> bool:
        """Lets in the chunks that ask by way of a queue's or the server's defaults. Returns whether any do."""
        ledger, wanted = self.ledger, self.wanted
        values = wanted.attributes_of(name)
        is_open = False
        for defaults in ("default_chunk", "resources_default"):
            key = f"{mark_table(wanted, defaults)}.{MARK}"
            # To a job without a select, a limit is a default too. It must not open the chunks of a select.
            limits = table(values, "resources_max") if key != DEFAULT else {}
            chunk = limits | table(values, defaults) | {MARK: ""}
            if ledger.sites_value(kind, name, key) == "True":
                is_open = True
            elif (name, defaults) == (settings["queue"], "default_chunk") or asks_for_xeon_phi(settings, chunk):
                ledger.put(kind, name, key, "True")
                is_open = True
            elif server_is_open and not is_open and defaults == "default_chunk" and asks_for_others(settings, chunk):
                ledger.put(kind, name, key, "False")
        if select := ledger.sites_value(kind, name, _SELECT):
            request = Request(ResourceTable({}), {"select": select}, name)
            mark_chunks(settings | {"has_open_queues": False}, request)
            if request.changes:
                ledger.put(kind, name, _SELECT, request.changes["select"])
            is_open = is_open or bool(xeon_phi_chunks(settings, request))
        return is_open

    @cached_property
    def _settings(self) -> dict[str, Any]:
        wanted, alps, legacy = self.wanted, self.phi.alps, self.variables.get("legacy_vntype", False)
        assert alps
        own = set(self.vnodes)
        texts: dict[bool, set[str | None]] = {True: set(), False: set()}
        logins = []
        for name in wanted.have.live(list(wanted.have.vnodes)):
            texts[name in own].add(text := wanted.vnode_value(name, VNTYPE))
            logins += [name] if text and "cray_login" in text else []
        theirs, others = ({item for text in texts[side] for item in items(text)} for side in (True, False))
        return {
            "legacy": legacy,
            "queue": self.variables.get("queue"),
            # cray_compute is never a way to ask, even where every compute node is a Xeon Phi.
            "own_vntypes": sorted(theirs - others - {"cray_compute"}),
            "shared_vntypes": sorted(theirs - ({"cray_compute"} if legacy else set())),
            "logins": name_set(wanted.have, logins),
            "names": name_set(
                wanted.have,
                self.vnodes,
                (f"{alps.mpp_host}_{nid}" for nid, node in alps.nodes.items() if node.xeon_phi),
            ),
        }


POLICY = Fence
