"""Job switches: a job-wide resource that has the site's commands run on the job's hosts."""

import re
import shlex
from dataclasses import replace
from typing import Any

from ..errors import PbsError, blame
from ..plan.resources import jobs_using
from ..state.catalog import MOM_FLAG_FROM
from ..state.model import UNREADABLE, Resource, items
from ..state.values import amount, spell
from ..want import fields
from ..want.model import WantedResource
from .ledger import Ledger

_KEYS = ("start", "stop", "type", "groups", "values", "timeout_seconds")


def read_variables(given: object) -> dict[str, Any]:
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
    return {"job_switches": switches} if switches else {}


def _arguments(name: str, command: object) -> list[str]:
    words = command if isinstance(command, list) else [command]
    if not command or not all(isinstance(word, str) and word.isascii() for word in words):
        raise ValueError("give a command in ASCII, as one string or as a list of arguments")
    if isinstance(command, list):
        return list(map(str, words))
    # The job's value is appended as an argument, which a shell sees as $1.
    return (
        ["/bin/sh", "-c", str(command), name]
        if re.search(r"[|&;<>()$`*?\n]", str(command))
        else shlex.split(str(command))
    )


def with_those_in_use(ledger: Ledger, variables: dict[str, Any]) -> dict[str, Any]:
    """A switch that is taken away stays while a job has it, or its stop command would never run."""
    switches = dict(variables.get("job_switches", {}))
    for name, switch in ledger.old["variables"].get("job_switches", {}).items():
        if name not in switches:
            ledger.source.add_workload(ledger.have)
            if any(
                (f"Resource_List.{name}" in job or UNREADABLE in job) and job.get("job_state") not in ("F", "M")
                for job in ledger.have.jobs.values()
            ):
                switches[name] = switch
                ledger.wanted.notes.append(f"Job switch {name} stays while jobs have it; a later run removes it")
    return {"job_switches": switches} if switches else {}


def define(ledger: Ledger, switches: dict[str, Any]) -> list[str]:
    """Returns the switches of which PBS tells no MoM."""
    wanted, flag = ledger.wanted, "m" if ledger.have.major >= MOM_FLAG_FROM else ""
    for name, switch in switches.items():
        source = f"pbs_job_switches.{name}"
        ledger.define(source, Resource(name, switch["type"], flag))
        found = wanted.schema.resource(name)
        # PBS changes no flag of a resource that a job has, so this is tried only when the switch comes.
        if flag not in found.flag and name not in ledger.old["variables"].get("job_switches", {}):
            ledger.source.add_workload(ledger.have)
            if not jobs_using(ledger.have, name):
                wanted.define(WantedResource(replace(found, flag=found.flag + flag), source))
    return [name for name in switches if "m" not in wanted.schema.resource(name).flag]
