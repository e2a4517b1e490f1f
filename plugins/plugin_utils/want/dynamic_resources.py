"""The variable pbs_dynamic_resources."""

import shlex
from pathlib import Path

from ..errors import PbsError
from ..state.model import SCRIPTS, State
from . import fields
from .contents import ReadFile, script_of
from .model import Wanted
from .resources import add_resource

COUNTER = ".count"


def command_of(have: State, name: str, is_counted: bool) -> str:
    return str(Path(have.home, have.priv_directory("default"), SCRIPTS + name + COUNTER * is_counted))


def add_dynamic_resources(wanted: Wanted, given: object, read_file: ReadFile, conf_file: str) -> None:
    for name, value in fields.mapping("pbs_dynamic_resources", given).items():
        source = f"pbs_dynamic_resources.{name}"
        spec = fields.mapping(source, value, ("type", "flag", "src", "content", "state", "force"))
        held = wanted.schema.find(name)
        kind = spec.get("type") or (held.type if held else "long")
        flag = spec.get("flag", "q" if kind == "long" else "") or ""
        if "h" in str(flag):
            raise PbsError(f"{source}.flag: a dynamic resource is the whole server's, so it cannot have h")
        definition = {key: spec[key] for key in ("state", "force") if key in spec}
        resource = add_resource(wanted, source, name, definition | {"type": kind, "flag": flag, "schedule": True})
        name, is_counted = resource.name, kind == "long" and "q" in flag
        script, counter = ("default", SCRIPTS + name), ("default", SCRIPTS + name + COUNTER)
        wanted.priv_files |= {script: None, counter: None}
        wanted.dynamic_resources[name] = None
        if fields.is_absent(source, spec):
            continue
        wanted.priv_files[script] = script_of(source, spec, read_file)
        if is_counted:
            text = (Path(__file__).parent / "count_licences.sh").read_text()
            wanted.priv_files[counter] = text.replace("@CONF@", shlex.quote(conf_file)).encode()
        wanted.dynamic_resources[name] = command_of(wanted.have, name, is_counted)
