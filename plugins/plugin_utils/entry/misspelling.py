"""Finds a variable that is nearly one of ours. Ansible would pass it by, and a policy would be taken away."""

import difflib
import re
from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from ansible.module_utils.common.yaml import SafeLoader

from ..errors import PbsError

_ROLE = "hpcops.pbs.pbs"
_SET_BY_THE_ROLE = ("pbs_result", "pbs_install_host")
_PREFIX = re.compile(r"(pbs|psb|bps|pb|pps|pbbs|pbss)[_-]+|pbs", re.I)
# pbs_hoks and pbs_server_attrs come above it; pbs_hooks_dir, pbs_queue_name and pbs_resourcedef below.
_LIKENESS = 0.82


@cache
def role_variables() -> list[str]:
    specs = Path(__file__).parent / "../../../roles/pbs/meta/argument_specs.yml"
    entry_points = yaml.load(specs.read_bytes(), SafeLoader)["argument_specs"]
    return [*(name for entry in entry_points.values() for name in entry["options"]), *_SET_BY_THE_ROLE]


def _stem(name: str) -> str:
    stem = re.sub(r"[_-]", "", _PREFIX.sub("", name, count=1).lower())
    return re.sub(r"attrs?$", "attributes", stem)


def meant_variable(name: str, candidates: Collection[str]) -> str | None:
    stems, stem = {_stem(each): each for each in candidates}, _stem(name)
    swapped = [each for each in stems if sorted(each) == sorted(stem)]
    close = swapped or difflib.get_close_matches(stem, stems, n=1, cutoff=_LIKENESS)
    return stems[close[0]] if close else None


def refuse_misspelt(variables: Mapping[str, Any], read_by_modules: Collection[str], own: object) -> None:
    """Outside the role only the few variables that the modules read themselves can be missed."""
    if not isinstance(own, list):
        raise PbsError("pbs_own_variables: a list of names is expected here")
    known = role_variables()
    is_in_role = variables.get("ansible_role_name") == _ROLE
    candidates = [name for name in known if name not in _SET_BY_THE_ROLE] if is_in_role else read_by_modules
    for name in variables:
        if name in known or name in own or not _PREFIX.match(name):
            continue
        is_registered = isinstance(variables[name], dict) and "changed" in variables[name]
        if not is_registered and (meant := meant_variable(name, candidates)):
            raise PbsError(
                f"{name} is not a variable of this collection; did you mean {meant}? Nothing was changed. "
                f"If it is your own variable, list it in pbs_own_variables."
            )
