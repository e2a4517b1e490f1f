"""Writes the parts of the role that list a site's variables, from the variables.yml files. `make role` runs it."""

import re
import textwrap
from pathlib import Path
from typing import Any

import yaml
from ansible_collections.hpcops.pbs.plugins.plugin_utils.want.declared import site_options

ROLE = Path(__file__).parent.parent / "roles/pbs"
_BLOCK = re.compile(r"(^( *)# Begin: written by `make role`\.\n).*?(^ *# End: written)", re.M | re.S)
_EMPTY = {"dict": "{}", "list": "[]"}


def _default(option: dict[str, Any]) -> str:
    return "null" if option["type"] == "raw" else _EMPTY.get(option["type"]) or str(option["choices"][0])


def _argument_spec(name: str, option: dict[str, Any]) -> str:
    """Without the suboptions: the modules check those, and name the key that was meant."""
    description = option["description"]
    rows = {"description": description if isinstance(description, str) else description[0]}
    rows |= {key: option[key] for key in ("type", "elements", "choices") if key in option}
    text = yaml.safe_dump(rows, sort_keys=False, default_flow_style=None if "choices" in rows else False, width=200)
    return f"pbs_{name}:\n{textwrap.indent(text, '  ')}"


def _argument(name: str, option: dict[str, Any]) -> str:
    """A variable that is null counts as empty, which takes a policy away."""
    if_null = f" or {_EMPTY[option['type']]}" if option["type"] in _EMPTY else ""
    # ansible-core 2.18 turns whatever holds a date into text.
    as_json = " | to_json | from_json" if name in ("holidays", "dedicated_time", "schedulers") else ""
    value = f"(pbs_{name}{if_null})" if if_null and as_json else f"pbs_{name}{if_null}"
    return f'  {name}: "{{{{ {value}{as_json} }}}}"\n'


def wanted_files() -> dict[Path, str]:
    options = site_options().items()
    blocks = {
        "defaults/main.yml": "".join(f"pbs_{name}: {_default(option)}\n" for name, option in options),
        "meta/argument_specs.yml": "".join(_argument_spec(name, option) for name, option in options),
        "vars/main.yml": "__pbs_site:\n" + "".join(_argument(name, option) for name, option in options),
    }
    return {ROLE / name: _with_block((ROLE / name).read_text(), block) for name, block in blocks.items()}


def _with_block(text: str, block: str) -> str:
    return _BLOCK.sub(lambda found: found[1] + textwrap.indent(block, found[2]) + found[3], text)


if __name__ == "__main__":
    for path, text in wanted_files().items():
        path.write_text(text)
