"""A site's variables, which are declared once: each in the variables.yml of the folder that handles it.

The modules' options and documentation, the keys that are allowed and the role's files all come from there.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from ansible.module_utils.common.yaml import SafeLoader

_ROOT = Path(__file__).parent.parent
# In the form of a module's `options`, by the variables' names without pbs_.
Options = dict[str, dict[str, Any]]
# Each describes a whole file of the scheduler. So an empty one empties that, and only null leaves it alone.
FILE_VARIABLES = ("fairshare", "prime_time", "holidays", "dedicated_time")


@cache
def _declared_in(pattern: str) -> list[Options]:
    return [yaml.load(path.read_bytes(), SafeLoader) for path in sorted(_ROOT.glob(pattern))]


@cache
def _general() -> Options:
    files = _declared_in("site/variables.yml") + _declared_in("cray/variables.yml")
    return {name: option for options in files for name, option in options.items()}


@cache
def site_options() -> Options:
    """A policy can also add suboptions to a variable that is not its own."""
    merged = dict(_general())
    for options in _declared_in("policies/*/variables.yml"):
        for name, option in options.items():
            if name in merged:
                option = merged[name] | {"suboptions": merged[name]["suboptions"] | option["suboptions"]}
            merged[name] = option
    return merged


def keys_of(name: str) -> tuple[str, ...]:
    return tuple(site_options()[name]["suboptions"])


def names_a_policy(variables: Mapping[str, Any]) -> bool:
    for options in _declared_in("policies/*/variables.yml"):
        for name, option in options.items():
            given = variables.get(name)
            if given and (name not in _general() or option["suboptions"].keys() & given):
                return True
    return False


def describes_a_site(variables: Mapping[str, Any]) -> bool:
    return any(variables.get(name) for name, option in site_options().items() if option["type"] != "str")
