"""qmgr's command language."""

import re

VERBS = ("create", "delete", "set", "unset", "list", "print", "import", "export")
KINDS = ("server", "queue", "node", "resource", "sched", "hook", "pbshook")
_NAMES = re.compile(r"""\s+([A-Za-z0-9@][\w.@\[\]-]*(?:,[\w.@\[\]-]+)*)""", re.ASCII)
_ITEM = re.compile(r"""\s*([A-Za-z][\w.-]*?)\s*(?:([-+]?=)\s*("[^"]*"|'[^']*'|[^\s,"'#;]+))?\s*(,|$)""", re.ASCII)


class BadSyntax(Exception):
    """Its argument is qmgr's exit status."""


class Command:
    def __init__(self, line: str) -> None:
        head = re.match(r"\s*(\w+)\s+(\w+)", line)
        if not head:
            raise BadSyntax(1)
        self.verb = _expand(head[1], VERBS, 1)
        self.kind = _expand(head[2], KINDS, 2)
        self.names: list[str] = []
        self.items: list[tuple[str, str, str]] = []
        rest = line[head.end() :].rstrip()
        names = _NAMES.match(rest)
        is_attribute = names and (self.verb in ("set", "unset")) and re.match(r"\s*([-+]?=|$)", rest[names.end() :])
        if names and not (self.kind == "server" or (self.kind == "sched" and is_attribute)):
            self.names, rest = names[1].split(","), rest[names.end() :]
        if not self.names and self.verb not in ("list", "print") and self.kind not in ("server", "sched"):
            raise BadSyntax(3)
        if self.kind in ("resource", "queue") and any(name[0].isdigit() for name in self.names):
            raise BadSyntax(3)
        self.words = rest.split()
        if self.verb not in ("import", "export"):
            self._read_items(rest)

    def _read_items(self, text: str) -> None:
        position = 0
        while position < len(text):
            item = _ITEM.match(text, position)
            if not item or not item[0].isascii() or bool(item[2]) != (self.verb in ("set", "create")):
                raise BadSyntax(4)
            value = item[3] or ""
            self.items.append((item[1], item[2] or "=", value[1:-1] if value[:1] in ("'", '"') else value))
            position = item.end()


def _expand(word: str, choices: tuple[str, ...], status: int) -> str:
    for choice in choices:
        if choice.startswith(word):
            return choice
    raise BadSyntax(status)


def statements(line: str) -> list[str]:
    """A line's commands: split at semicolons and cut at a hash, outside quotes."""
    code = re.match(r"""(?:"[^"]*"|'[^']*'|[^#])*""", line)
    assert code
    return [part for part in re.findall(r"""(?:"[^"]*"|'[^']*'|[^;])+""", code[0]) if part.strip()]
