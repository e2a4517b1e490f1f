"""Job switches: a job-wide resource that has the site's commands run on the job's hosts."""

import re
import shlex
from dataclasses import replace
from typing import Any

from ...errors import PbsError, blame
from ...hooks.hook_code.resource_values import FAILED_STOP
from ...hooks.names import PREFIX
from ...hooks.render import render
from ...state import catalog
from ...state.model import UNREADABLE, Resource, items
from ...state.values import amount, spell
from ...want import fields
from ...want.model import Changes, WantedHook, WantedResource
from ...want.uses import jobs_using
from ..interface import Policy, Surroundings, Variables
from ..ledger import SOURCE, Ledger

HOOK = PREFIX + "job_switches"
_VARIABLE = "pbs_job_switches"
_KEYS = ("start", "stop", "type", "groups", "values", "timeout_seconds")


def _checked(given: object) -> dict[str, Any]:
    switches = {}
    for name, value in fields.mapping("pbs_job_switches", given).items():
        source = f"pbs_job_switches.{name}"
        spec = fields.mapping(source, value, _KEYS)
        switch: dict[str, Any] = {"type": fields.choice(f"{source}.type", spec.get("type"), ("boolean", "string"))}
        for key in ("start", "stop"):
            with blame(f"{source}.{key}"):
                switch[key] = _arguments(name, spec.get(key))
        for key in ("groups", "values"):
            with blame(f"{source}.{key}"):
                switch[key] = items(spell("string_array", spec[key])) if spec.get(key) else []
        if switch["values"] and switch["type"] != "string":
            raise PbsError(f"{source}.values: only a switch of type string has values")
        with blame(f"{source}.timeout_seconds"):
            switch["timeout_seconds"] = max(1, int(amount("long", str(spec.get("timeout_seconds") or 60))))
        switches[fields.check_name(source, name, 254)] = switch
    return switches


def _arguments(name: str, command: object) -> list[str]:
    words = command if isinstance(command, list) else [command]
    if not command or not all(isinstance(word, str) and word.isascii() for word in words):
        raise ValueError("give a command in ASCII, as one string or as a list of arguments")
    if isinstance(command, list):
        return list(map(str, words))
    # The job's value is appended as an argument, which a shell sees as $1.
    if re.search(r"[|&;<>()$`*?\n]", str(command)):
        return ["/bin/sh", "-c", str(command), name]
    return shlex.split(str(command))


def _is_held_by_a_job(ledger: Ledger, name: str) -> bool:
    ledger.have.require_workload()
    unfinished = (job for job in ledger.have.jobs.values() if job.get("job_state") not in ("F", "M"))
    return any(f"Resource_List.{name}" in job or UNREADABLE in job for job in unfinished)


class JobSwitches(Policy):
    hook_names = (HOOK,)

    def __init__(self, variables: Variables, surroundings: Surroundings) -> None:
        super().__init__(variables, surroundings)
        self.switches = variables.get("job_switches", {})
        self.installed = self.ledger.old.variables.get("job_switches", {})
        for name, switch in self.switches.items():
            self._define(name, switch["type"])
        # PBS tells no MoM of these.
        self.relayed = [name for name in self.switches if "m" not in self.wanted.schema.resource(name).flag]
        self.stamps_failures = bool(self.switches) and surroundings.has_restart_guard
        if self.stamps_failures:
            self.ledger.define(_VARIABLE, Resource(FAILED_STOP, "string"))

    def _define(self, name: str, kind: str) -> None:
        wanted, source = self.wanted, f"{_VARIABLE}.{name}"
        flag = "m" if wanted.have.version.has_mom_flag else ""
        self.ledger.define(source, Resource(name, kind, flag))
        found = wanted.schema.resource(name)
        # PBS changes no flag of a resource that a job has, so this is tried only when the switch comes.
        if flag not in found.flag and name not in self.installed:
            wanted.have.require_workload()
            if not jobs_using(wanted.have, name):
                wanted.define(WantedResource(replace(found, flag=found.flag + flag), source))

    @staticmethod
    def read_variables(given: Variables, ledger: Ledger) -> Variables:
        """A switch that is taken away stays while a job has it, or its stop command would never run."""
        switches = _checked(given.get("job_switches"))
        for name, switch in ledger.old.variables.get("job_switches", {}).items():
            if name not in switches and _is_held_by_a_job(ledger, name):
                switches[name] = switch
                ledger.wanted.notes.append(f"Job switch {name} stays while jobs have it; a later run removes it")
        return {"job_switches": switches} if switches else {}

    @staticmethod
    def parts(variables: Variables) -> dict[str, Any]:
        return {f"{_VARIABLE}.{name}": switch for name, switch in variables.get("job_switches", {}).items()}

    @staticmethod
    def from_parts(parts: dict[str, Any]) -> Variables:
        own = {name.partition(".")[2]: part for name, part in parts.items() if name.partition(".")[0] == _VARIABLE}
        return {"job_switches": own}

    def want(self) -> dict[str, Any]:
        rules = {
            name: {key: switch[key] for key in ("type", "groups", "values")} for name, switch in self.switches.items()
        }
        return {"switches": rules, "relayed": self.relayed}

    def needs_submission_hook(self) -> bool:
        return bool(self.relayed) or any(switch["groups"] or switch["values"] for switch in self.switches.values())

    def resources_to_repeat(self) -> list[str]:
        done = {} if self.ledger.old.has_jobs_to_alter else self.installed
        # Only a resource that is there already can be in a job.
        return [name for name in self.relayed if name in self.wanted.have.resources and name not in done]

    def hooks(self, settings: dict[str, Any]) -> dict[str, WantedHook]:
        if not self.switches:
            return {}
        events = "execjob_begin,execjob_end,exechost_periodic"
        if "execjob_abort" in catalog.hook_events(self.wanted.have.version):
            events += ",execjob_abort"
        # Room for every start and stop, and for another job's that it may have to wait for.
        alarm = 30 + 4 * sum(switch["timeout_seconds"] for switch in self.switches.values())
        attributes: Changes = {"event": events, "freq": "120", "alarm": str(alarm), "enabled": "true"}
        own = {"switches": self.switches, "relayed": self.relayed, "stamps": self.stamps_failures}
        return {HOOK: WantedHook(SOURCE, attributes, render(own, "policies/switches/hook_code/start_and_stop.py"))}


POLICY = JobSwitches
