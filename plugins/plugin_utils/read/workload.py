"""Keeps of jobs and reservations only who they are and what they ask for.

The rest can hold secrets, and lines of any shape: PBS prints the newlines in a job's variables and arguments as they are.
"""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace

from ..state.model import UNREADABLE, Values

_REQUEST = r"schedselect|exec_vnode|resv_nodes|Resource_List\.[A-Za-z0-9_-]*"
# The variables follow the request. Only the account, of all that a user can write freely, comes before it.
_VARIABLES, _ACCOUNT = b"Variable_List", b"Account_Name"
_KEPT_LINE = re.compile(r"\n *(\S+) = [^\S\n]*(.*\S|)")


@dataclass(frozen=True)
class Form:
    """`identity` are the attributes that come before any of a user's text, in their order."""

    title: bytes
    indent: bytes
    identity: tuple[str, ...]
    # More attributes, before and after the variables. One of the latter that stands twice is dropped.
    early: tuple[str, ...] = ()
    late: tuple[str, ...] = ()

    @property
    def kept(self) -> str:
        return "|".join((*self.identity, _REQUEST, *self.early, *self.late))


JOBS = Form(b"Job Id: ", b"    ", ("Job_Name", "Job_Owner", "job_state", "queue"))
JOBS_IN_DETAIL = replace(
    JOBS,
    early=("depend", "Execution_Time", "Hold_Types", "substate"),
    late=("euser", "egroup", "project", "comment", "estimated.start_time", "array_state_count", "max_run_subjobs"),
)
RESERVATIONS = Form(
    b"Resv ID: ", b"", ("Reserve_Name", "Reserve_Owner", "reserve_state", "reserve_start", "reserve_end", "queue")
)


@dataclass
class _Block:
    rows: dict[bytes, list[bytes]] = field(default_factory=dict)
    has_account: bool = False
    is_past_request: bool = False
    is_unreadable: bool = False
    doubled: set[bytes] = field(default_factory=set)


def kept(lines: Iterable[bytes], form: Form, ids: Collection[bytes] | None = None) -> bytes:
    """From the lines of `qstat -f` or `pbs_rstat -f`. `ids` are those that exist, where that is known."""
    attribute = re.compile(
        rb"%b(%b|%b|%b|%b) = (.*)" % (form.indent, form.kept.encode(), _VARIABLES, _ACCOUNT, UNREADABLE.encode()), re.S
    )
    identity, late = [key.encode() for key in form.identity], {key.encode() for key in form.late}
    blocks: dict[bytes, _Block] = {}
    block, heading = _Block(), b""
    value: list[bytes] = []
    for line in lines:
        if line.startswith(b"\t"):
            value += [line[1:].rstrip(b"\r\n")] if value else []
            continue
        value, line = [], line.rstrip(b"\r\n").removeprefix(b"\xef\xbb\xbf")
        found = attribute.fullmatch(line)
        if heading and found and found[1] in identity[:2] and (ids is None or heading in ids):
            # Of two that have one id, one is another job's text.
            block = _Block(is_unreadable=heading in blocks)
            blocks.setdefault(heading, block).is_unreadable |= block.is_unreadable
        if line.strip():
            heading = line.removeprefix(form.title).strip() if line.startswith(form.title) else b""
        if found and found[1] in late:
            block.doubled.update([found[1]] if found[1] in block.rows else [])
            value = block.rows[found[1]] = [found[2]]
        elif found:
            value = _add(block, found[1], found[2], found[1] in identity)
    return b"".join(_text(form, name, block, identity) for name, block in blocks.items() if name.split() == [name])


def _add(block: _Block, key: bytes, text: bytes, is_identity: bool) -> list[bytes]:
    """Returns the value's pieces, if it is kept."""
    block.has_account |= key == _ACCOUNT and not block.is_past_request
    block.is_past_request |= key == _VARIABLES
    if key in block.rows and not is_identity:
        block.is_unreadable |= not block.is_past_request or (block.has_account and key == b"schedselect")
    if key in block.rows or key == _ACCOUNT or block.is_past_request:
        return []
    block.rows[key] = [text]
    return block.rows[key]


def _text(form: Form, name: bytes, block: _Block, identity: list[bytes]) -> bytes:
    keys = identity if block.is_unreadable else block.rows.keys() - block.doubled
    rows = {key: b"".join(value) for key, value in block.rows.items() if key in keys}
    rows |= {UNREADABLE.encode(): b"True"} if block.is_unreadable else {}
    lines = [b"%b%b = %b\n" % (form.indent, key, text.replace(b"\r", b" ")) for key, text in rows.items()]
    return b"%b%b\n%b\n" % (form.title, name, b"".join(lines))


def listing_of_fields(data: bytes) -> bytes:
    """From `qstat -f -F dsv` with a field to a line. It doubles backslashes, and prints no newline of a value."""
    lines = data.replace(b"\\\\", b"\\").replace(b"\r", b" ").split(b"\n")
    return b"\n".join([line.replace(b"=", b" = ", 1) for line in lines])


def parse_kept(data: bytes, form: Form) -> dict[str, Values]:
    """What `kept` or `listing_of_fields` made, in which no value is wrapped."""
    blocks = ("\n" + data.decode(errors="replace")).split("\n" + form.title.decode())[1:]
    return {block.partition("\n")[0].strip(): dict(_KEPT_LINE.findall(block)) for block in blocks}
