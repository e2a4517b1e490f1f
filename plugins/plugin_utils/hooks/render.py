"""The collection's own hooks: plain Python from the hook_code folders, with their settings as one block of data."""

import ast
import re
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined, Template

from ..state.model import State

_HERE = Path(__file__).parent
_IMPORT = re.compile(r"^from (\.+)([\w.]+) import (?:\([^)]*\)|.*)\n", re.M)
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


def files_of(path: Path) -> list[Path]:
    """A hook is one file, so what its code imports is put before it."""
    files: list[Path] = []
    for dots, module in _IMPORT.findall(path.read_text()):
        files += files_of(path.parents[len(dots) - 1] / (module.replace(".", "/") + ".py"))
    return list(dict.fromkeys([*files, path]))


@cache
def _sources(code: str) -> list[str]:
    return [_IMPORT.sub("", path.read_text()) for path in files_of(_HERE.parent / code)]


def render(settings: dict[str, Any], code: str = "") -> bytes:
    """`code` is the path, in plugin_utils, of the file with the hook's `main`. Without it, the hook only holds settings."""
    return _template().render(settings=_plain(settings), sources=_sources(code) if code else []).encode()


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
