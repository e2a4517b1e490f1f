"""The three text formats in which PBS's commands answer. Each parser raises ValueError for a malformed reply."""

import base64
import io
import re
from collections.abc import Iterable, Iterator

from ..ranges import MOST_VNODES
from ..state.model import Values

_ATTRIBUTE = re.compile(r"\s*([A-Za-z][\w.-]*) +=(?: (.*))?")
_VNODE_NAME = re.compile(r"[\w.\[\]-]+")
_SHARING = re.compile(r"(default|force|ignore)_(shared|excl|exclhost)")
_SET = re.compile(r"set (server|(?:queue|resource|hook|node) \S+|sched(?: \S+)?) +(\S+) +(\+?=) ?(.*)", re.S)
# PBS prints a value's newlines as they are. In the listings that we make, this sign stands for them.
NEWLINE = "\N{SYMBOL FOR NEWLINE}"
_AFTER_COMMENT = ("resv_enable", "no_multinode_jobs", "sharing")


def text_of(data: bytes) -> str:
    return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", "replace").read()


class _Lines(dict[bytes, tuple[str, str | None]]):
    """Most lines recur on every vnode, so each is parsed once and its strings are shared."""

    def __missing__(self, line: bytes) -> tuple[str, str | None]:
        text = line.decode(errors="replace").strip().lstrip("\ufeff")
        key, separator, value = text.partition(" =")
        is_attribute = separator and " " not in key.rstrip()
        row = self[line] = (key.rstrip(), value.strip().replace(NEWLINE, "\n")) if is_attribute else (text, None)
        return row


def parse_vnodes(data: bytes) -> dict[str, Values]:
    """`pbsnodes -av`, also as pasted: indentation, blank lines and prompts around it do not matter."""
    vnodes: dict[str, Values] = {}
    values: Values = {}
    before_any_name = values
    heading = ""
    lines, rows = io.BytesIO(data), _Lines()
    for key, value in map(rows.__getitem__, lines):
        if key == "comment" and value is not None and "sharing" not in values:
            value = "\n".join([value, *_rest_of_comment(lines, rows)]).strip()
        if value is None:
            if key and heading and vnodes:
                raise ValueError(f"cannot read the line {heading[:80]!r}")
            heading = key or heading
            continue
        if heading:
            if heading in vnodes or not _VNODE_NAME.fullmatch(heading):
                raise ValueError(f"the line {heading[:80]!r} is not a new vnode's name")
            if len(vnodes) == MOST_VNODES:
                raise ValueError(f"it has more than the limit of {MOST_VNODES:,} vnodes")
            values = vnodes[heading] = {}
            heading = ""
        elif key == "state" and key in values:
            raise ValueError(f"a vnode's name is missing after {next(reversed(vnodes), 'the start')}")
        values[key] = value
    if before_any_name or (not vnodes and heading and "no node list" not in heading):
        raise ValueError("it does not begin with a vnode's name")
    _refuse_cut(vnodes, heading)
    return vnodes


def _rest_of_comment(lines: io.BytesIO, rows: _Lines) -> Iterator[str]:
    """In a listing that pbsnodes printed, a comment goes on until the attribute that PBS prints next."""
    while line := lines.readline():
        key, value = rows[line]
        if key in _AFTER_COMMENT and value is not None:
            lines.seek(-len(line), io.SEEK_CUR)
            return
        yield line.decode(errors="replace").rstrip()


def _refuse_cut(vnodes: dict[str, Values], last_line: str) -> None:
    is_torque = any("np" in vnode for vnode in vnodes.values())
    for name, vnode in vnodes.items():
        # PBS prints `sharing` after the resources, and Torque prints `ntype` after the properties.
        if "state" not in vnode or not (
            "ntype" in vnode if is_torque else _SHARING.fullmatch(vnode.get("sharing", ""))
        ):
            raise ValueError(f"it is cut short in vnode {name}")
    if vnodes and last_line and not re.search(r"[$#>%]", last_line):
        raise ValueError(f"it is cut short at {last_line[:80]!r}")


def parse_blocks(data: bytes, title: str) -> dict[str, Values]:
    """`qstat -f` and `qmgr list`, whose objects begin with `title` and whose long values are wrapped."""
    heading = re.compile(rf"{title}:? +(\S+)\s*")
    found: dict[str, Values] = {}
    values: Values | None = None
    key, tab_indents = "", None
    for line in text_of(data).split("\n"):
        if not line.strip():
            continue
        attribute = _ATTRIBUTE.fullmatch(line)
        if named := heading.fullmatch(line):
            values = found[named[1]] = {}
        elif values is None:
            continue
        elif attribute and (tab_indents is not False or line[0] != "\t"):
            tab_indents = line[0] == "\t" if tab_indents is None else tab_indents
            key, value = attribute[1], attribute[2] or ""
            values[key] = f"{values[key]},{value}" if key in values else value
        elif key in values:
            values[key] += line.removeprefix("\t")
    if not found and data.strip():
        raise ValueError(f"no line of it begins with {title!r}")
    return {
        name: {key: value.strip().replace(NEWLINE, "\n") for key, value in values.items()}
        for name, values in found.items()
    }


def with_comments_on_one_line(data: bytes, printed: Iterable[Values]) -> bytes:
    """For `parse_blocks`, which cannot tell where a comment of several lines ends. `qmgr print` shows that."""
    comments = {values["comment"] for values in printed if "\n" in values.get("comment", "")}
    for comment in sorted(comments, key=len, reverse=True):
        # Wrapping adds blanks, and drops commas.
        letters = [re.escape(letter) for letter in comment if letter != "," and not letter.isspace()]
        pattern = r"comment = [\s,]*" + r"[\s,]*".join(letters) + r"[ \t,]*(?=\n)"
        line = "comment = " + comment.replace("\n", NEWLINE).replace("\\", "\\\\")
        data = re.sub(pattern, line, text_of(data)).encode()
    return data


def _follows_comment(line: str, created: set[str]) -> bool:
    """For a comment that qmgr did not quote: whether the line is more likely qmgr's own than the comment's."""
    assigned = _SET.fullmatch(line)
    return line.startswith(("#", "create ")) or bool(assigned and assigned[1] in created)


def _statements(text: str) -> Iterator[str]:
    """Lines, of which a value that holds newlines makes one."""
    lines, created = text.split("\n")[::-1], {"server", "sched"}
    while lines:
        statement = lines.pop()
        assigned = _SET.fullmatch(statement.strip())
        quote = assigned[4][:1] if assigned else ""
        if assigned and quote in ("'", '"') and quote not in assigned[4][1:]:
            parts = [statement]
            while lines and (len(parts) == 1 or quote not in parts[-1]):
                parts.append(lines.pop())
            statement = "\n".join(parts)
            if len(parts) == 1 or quote not in parts[-1]:
                raise ValueError(f"it is cut short in the line {parts[0][:80]!r}")
        elif assigned and assigned[2] == "comment" and quote not in ("'", '"'):
            while lines and not _follows_comment(lines[-1].strip(), created):
                statement += "\n" + lines.pop()
        elif statement.strip().startswith("create "):
            created.add(statement.strip().removeprefix("create "))
        yield statement.strip()


def parse_printed(data: bytes) -> tuple[dict[str, dict[str, Values]], dict[tuple[str, str], bytes]]:
    """`qmgr print`: objects by kind and name, and each hook's `python` and `config` content."""
    objects: dict[str, dict[str, Values]] = {
        kind: {} for kind in ("server", "sched", "queue", "resource", "hook", "node")
    }
    contents: dict[tuple[str, str], list[bytes]] = {}
    content: list[bytes] | None = None
    for line in _statements(text_of(data)):
        words = line.split()
        # qmgr leaves out the blank line that ends a content whose last line has 512 characters.
        if content is not None and len(words) == 1 and line[0] != "#":
            # Each line is encoded by itself, padding and all.
            content.append(base64.b64decode(line, validate=True))
            continue
        content = None
        if assigned := _SET.fullmatch(line):
            kind, _, name = assigned[1].partition(" ")
            values, key, value = objects[kind].setdefault(name, {}), assigned[2], assigned[4].strip()
            if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"":
                value = value[1:-1].replace(NEWLINE, "\n")
            values[key] = f"{values[key]},{value}" if assigned[3] == "+=" and key in values else value
        elif len(words) >= 3 and words[0] == "create" and words[1] in objects:
            objects[words[1]].setdefault(words[2], {})
        elif len(words) == 6 and words[0] == "import":
            content = contents[words[2], words[3].removeprefix("application/x-")] = []
        elif words and words[0] in ("set", "create", "import"):
            raise ValueError(f"cannot read the line {line[:80]!r}")
    return objects, {key: b"".join(parts) for key, parts in contents.items()}
