"""The collection's own hooks: plain Python from bodies/, with their settings as one block of data."""

import ast
import re
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined, Template

from ..state.model import State

PREFIX = "hpcops_"
BULK_HOOK, POLICIES_HOOK, SUBMISSION_HOOK = PREFIX + "bulk", PREFIX + "policies", PREFIX + "submission"
MOVER_HOOK, SWITCH_HOOK = PREFIX + "fabric_mover", PREFIX + "job_switches"
PROVISION_HOOK, GUARD_HOOK = PREFIX + "xeon_phi_provision", PREFIX + "restart_guard"
_HERE = Path(__file__).parent
_IMPORT = re.compile(r"^from \.(\w+) import (?:\([^)]*\)|.*)\n", re.M)
_BEGIN, _END = "\nSETTINGS = {\n", "\n}  # end of settings\n"


@cache
def _template() -> Template:
    environment = Environment(undefined=StrictUndefined, keep_trailing_newline=True, trim_blocks=True)
    # A literal in ASCII means the same to Python 2 and 3, whatever text it holds.
    environment.filters["literal"] = ascii
    return environment.from_string((_HERE / "hook.py.j2").read_text())


def _plain(value: object) -> object:
    """Without Ansible's subclasses, whose repr is not ours to rely on."""
    if isinstance(value, dict):
        return {_plain(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return "".join(value) if isinstance(value, str) else value


def _sources(body: str) -> list[str]:
    """A hook is one file, so the bodies that it imports are put before it."""
    text = (_HERE / "bodies" / f"{body}.py").read_text()
    shared = dict.fromkeys(source for name in _IMPORT.findall(text) for source in _sources(name))
    return [*shared, _IMPORT.sub("", text)]


def render(settings: dict[str, Any], body: str = "") -> bytes:
    """Without a body, it only holds the settings."""
    return _template().render(settings=_plain(settings), sources=_sources(body) if body else []).encode()


def with_safe_code(name: str, body: bytes) -> bytes:
    """An earlier version's mover can hang the server, so one that is installed or comes back gets today's code."""
    settings = settings_in(body) if name == MOVER_HOOK else {}
    return render(settings, "mover") if settings else body


def installed_settings(have: State, name: str) -> dict[str, Any]:
    """The settings with which one of our hooks was installed; empty if it is not there."""
    return settings_in(have.hooks[name].body if name in have.hooks else b"")


def settings_in(body: bytes) -> dict[str, Any]:
    block = body.decode(errors="replace").partition(_BEGIN)[2].partition(_END)[0]
    try:
        settings: dict[str, Any] = ast.literal_eval("{" + block + "}")
    except (SyntaxError, ValueError, TypeError):
        return {}
    return settings
