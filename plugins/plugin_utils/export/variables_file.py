"""Writes variables as YAML that Ansible reads back as the same text."""

import re

import yaml

from .description import Description


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def ignore_aliases(self, data: object) -> bool:
        return True


def _text(dumper: yaml.SafeDumper, text: str) -> yaml.Node:
    # Ansible would run whatever looks like a template.
    is_template = re.search(r"\{[{%#]|^#jinja2:", text)
    return dumper.represent_scalar(
        "!unsafe" if is_template else "tag:yaml.org,2002:str", text, style='"' if is_template else None
    )


_Dumper.add_representer(str, _text)


def as_yaml(description: Description) -> bytes:
    comments = "".join(f"# {ascii(note)[1:-1]}\n" for note in description.notes)
    parts = (
        yaml.dump(
            {name: value},
            Dumper=_Dumper,
            sort_keys=False,
            default_flow_style=None if isinstance(value, dict | list) else False,
            width=120,
        )
        for name, value in description.variables.items()
    )
    return ("---\n" + comments + ("\n".join(parts) or "{}\n")).encode()
