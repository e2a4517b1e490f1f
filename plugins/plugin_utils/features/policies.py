"""The fence, fabrics and job switches together: one record of what they changed, and their hooks."""

from functools import partial
from typing import Any

from ..errors import PbsError
from ..hooks.bodies.resource_values import FAILED_STOP
from ..hooks.render import MOVER_HOOK, POLICIES_HOOK, SUBMISSION_HOOK, SWITCH_HOOK, render
from ..read.source import Source
from ..state.catalog import JOB_WIDE_BOOLEANS_FROM
from ..state.model import Resource, table
from ..want import fields
from ..want.model import Changes, Wanted, WantedHook
from . import fabrics, fence, restart_guard, switches
from .ledger import Ledger
from .waiting_jobs import WaitingJobs
from .xeon_phi import XeonPhi

HOOKS = (POLICIES_HOOK, SUBMISSION_HOOK, MOVER_HOOK, SWITCH_HOOK)
_PERIODIC_FROM = 18


def _confining(variables: dict[str, Any]) -> set[str]:
    """The policies that write into requests."""
    is_closed = variables.get("xeon_phi", {}).get("fence") in fence.CLOSED
    return ({"fence"} if is_closed else set()) | (variables.keys() & {"fabrics"})


class Policies:
    """Creating it defines the policies' resources, which the site's other variables may then use."""

    def __init__(self, wanted: Wanted, given: dict[str, Any], source: Source, phi: XeonPhi, guard: str) -> None:
        self.wanted = wanted
        self.ledger = ledger = Ledger(wanted, source)
        # An option that a task leaves out keeps what is installed.
        installed = ledger.old["variables"]
        chosen = installed | {key: value for key, value in given.items() if value is not None}
        xeon_phi = fence.read_variables(
            fields.mapping("pbs_xeon_phi", chosen.get("xeon_phi")), installed.get("xeon_phi", {})
        )
        self.variables = ({"xeon_phi": xeon_phi} if xeon_phi else {}) | fabrics.read_variables(
            chosen.get("fabrics"), chosen.get("fabric_routing")
        )
        self.variables |= switches.with_those_in_use(ledger, switches.read_variables(chosen.get("job_switches")))
        self.switches = self.variables.get("job_switches", {})
        self.fence = fence.Fence(ledger, xeon_phi, phi)
        self.fabrics = fabrics.Fabrics(ledger, self.variables, partial(source.alps, wanted.have))
        self.relayed = switches.define(ledger, self.switches)
        self.stamps = bool(self.switches) and restart_guard.is_possible(wanted.have, guard)
        if self.stamps:
            ledger.define("pbs_job_switches", Resource(FAILED_STOP, "string"))

    def want(self) -> None:
        wanted, major = self.wanted, self.wanted.have.major
        settings: dict[str, Any] = {"fence": self.fence.want()}
        settings["fabrics"] = self.fabrics.want()
        old = self.ledger.old
        # Only a resource that is there already can be in a job.
        known = {} if old.get("owes_jobs") else old["variables"].get("job_switches", {})
        new_relays = [name for name in self.relayed if name in wanted.have.resources and name not in known]
        is_newly_confined = old.get("owes_jobs") or _confining(self.variables) - _confining(old["variables"])
        owes_jobs = bool(new_relays or (any(settings.values()) and is_newly_confined))
        self.ledger.close(self.variables, owes_jobs)
        rules = {
            name: {key: switch[key] for key in ("type", "groups", "values")} for name, switch in self.switches.items()
        }
        is_needed = (
            settings["fence"]
            or settings["fabrics"]
            or self.relayed
            or any(rule["groups"] or rule["values"] for rule in rules.values())
        )
        settings |= {"switches": rules, "relayed": self.relayed} | (self._request_forms() if is_needed else {})
        if owes_jobs:
            self.ledger.source.add_workload(wanted.have)
            WaitingJobs(settings, wanted, new_relays=new_relays).want()
        # Last but for PBS's own, so that it sees what the site's hooks made of a request.
        self._hook(
            SUBMISSION_HOOK,
            bool(is_needed),
            settings,
            "submission",
            {"event": "queuejob,modifyjob,resvsub,movejob", "order": "999"},
        )
        moves = bool(settings["fabrics"]) and len(self.fabrics.specs) > 1
        if moves and major < _PERIODIC_FROM:
            wanted.notes.append(
                "Before PBS 18.1 no hook can move a waiting job: one that names no fabric waits for the first that is large enough"
            )
        periodic: Changes = {
            "event": "periodic",
            "freq": str(self.fabrics.routing.get("interval_seconds")),
            "alarm": "300",
        }
        self._hook(MOVER_HOOK, moves and major >= _PERIODIC_FROM, settings, "mover", periodic)
        events = "execjob_begin,execjob_end,exechost_periodic" + (",execjob_abort" if major >= 20 else "")
        # Room for every start and stop, and for another job's that it may have to wait for.
        alarm = 30 + 4 * sum(switch["timeout_seconds"] for switch in self.switches.values())
        self._hook(
            SWITCH_HOOK,
            bool(self.switches),
            {"switches": self.switches, "relayed": self.relayed, "stamps": self.stamps},
            "switches",
            {"event": events, "freq": "120", "alarm": str(alarm)},
        )

    def _request_forms(self) -> dict[str, Any]:
        wanted = self.wanted
        names = [
            name
            for name in wanted.have.resources.keys() | wanted.resources.keys()
            if not (name in wanted.resources and wanted.resources[name].absent)
        ]
        defaults = {
            name: table(wanted.server_values(), "resources_default") | table(wanted.queue(name), "resources_default")
            for name in sorted(wanted.queue_names())
        }
        requests = {
            name: {key: values[key] for key in ("select", "nodes") if key in values}
            for name, values in defaults.items()
        }
        return {
            "host_resources": sorted(
                name
                for name in names
                if wanted.schema.resource(name).per_host and not set("ri") & set(wanted.schema.resource(name).flag)
            ),
            "marks": [fence.MARK] * (self.fence.kind in fence.CLOSED) + list(self.fabrics.specs),
            "job_wide_booleans": wanted.have.major >= JOB_WIDE_BOOLEANS_FROM,
            "default_requests": {name: request for name, request in requests.items() if request},
        }

    def _hook(self, name: str, is_needed: bool, settings: dict[str, Any], body: str, attributes: Changes) -> None:
        if is_needed and self.wanted.have.major < 14:
            raise PbsError(
                "The queue and strict fences, pbs_fabrics and pbs_job_switches need hooks, and none of ours is installed on PBS Pro 13"
            )
        if is_needed:
            self.wanted.hooks[name] = WantedHook(
                "the policies", attributes | {"enabled": "true"}, render(settings, body)
            )
        else:
            self.wanted.hooks[name] = WantedHook("the policies", absent=True)
