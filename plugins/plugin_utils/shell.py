"""Runs several commands on a host in one remote execution, and keeps their answers apart.

All output is framed by a random marker, compressed and sent as base64, so that login banners, a tty
and merged streams cannot alter it.
"""

import base64
import gzip
import os
import re
import shlex
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from .errors import TORQUE, Interrupted, PbsError

TIMED_OUT = 124
_KILLED = (129, 130, 137, 143)
_NO_SERVER = re.compile(r"cannot connect to server|Protocol error|End of File|Connection refused", re.I)
_FUNCTIONS = (
    'limited() { timeout "$limit" "$@"; }; '
    'emit() { printf "\\n%s<%s\\n" "$mark" "$1"; shift; said=$("$@" 2>&1 >&4); status=$?; '
    'printf "\\n%s>%s\\n%s" "$mark" "$status" "$said"; '
    f'[ "$status" -ne {TIMED_OUT} ] || exit; return "$status"; }}'
)


@dataclass(frozen=True)
class Reply:
    output: bytes
    status: int
    errors: str

    @property
    def was_interrupted(self) -> bool:
        """By the time limit, a signal, or the loss of the PBS server."""
        return self.status == TIMED_OUT or self.status in _KILLED or bool(_NO_SERVER.search(self.errors))

    @property
    def problem(self) -> str:
        if self.status == TIMED_OUT:
            return "no answer within the time limit (pbs_timeout)"
        return " ".join(self.errors.split()) or f"exit status {self.status}"


@dataclass(frozen=True)
class Shell:
    """`execute` runs a script with /bin/sh and returns all that it printed."""

    execute: Callable[[str], str]
    timeout: int

    def run(self, *statements: str) -> dict[str, Reply]:
        """Each `emit NAME COMMAND...` gives one reply; `limited COMMAND...` bounds a command's time."""
        mark = os.urandom(12).hex()
        body = "".join(line if line.endswith("\n") else f"{line}; " for line in statements)
        printed = self.execute(
            f"LC_ALL=C; export LC_ALL; mark={mark}; limit={self.timeout}; {_FUNCTIONS}; "
            f'echo; echo "$mark:begin"; ( exec 4>&1; {body}) </dev/null | gzip -1 | base64; echo "$mark:end"'
        )
        before, _, rest = printed.partition(f"{mark}:begin")
        packed, ended, after = rest.partition(f"{mark}:end")
        try:
            data = gzip.decompress(base64.b64decode("".join(re.findall(r"^[A-Za-z0-9+/=]+(?=\r*$)", packed, re.M))))
        except (ValueError, OSError, EOFError, zlib.error):
            data = b""
        if not ended or not data:
            said = " ".join((before + after).split())[-500:]
            raise Interrupted(
                f"The host's answer was cut short or its shell failed: {said or 'it printed nothing else'}"
            )
        return dict(_replies(data, mark))


def _replies(data: bytes, mark: str) -> Iterator[tuple[str, Reply]]:
    """By position, so that a large reply is copied only once."""
    starts = list(re.finditer(f"\n{mark}<(.*)\n".encode(), data))
    for start, end in zip(starts, [each.start() for each in starts[1:]] + [len(data)], strict=False):
        name, closing = start[1].decode(errors="replace"), data.rfind(f"\n{mark}>".encode(), start.end(), end)
        if closing < 0:
            raise Interrupted(f"The host's shell ended in the middle of {name}.")
        status, _, errors = data[closing + len(mark) + 2 : end].decode(errors="replace").partition("\n")
        yield name, Reply(data[start.end() : closing], int(status), errors)


def unresolved(hosts: list[str]) -> str:
    """A command that prints those of the hosts that have no address. A getent beside PBS's commands comes first."""
    names = shlex.join(hosts)
    look = 'PATH="$PBS_EXEC/bin:$PATH" limited getent ahostsv4'
    return f'{look} {names} >/dev/null || for host in {names}; do {look} "$host" >/dev/null || echo "$host"; done'


def emit(name: str, *command: str) -> str:
    return f"emit {shlex.quote(name)} limited {shlex.join(command)}"


def feeding(data: bytes, statement: str, then: str = "") -> str:
    """`statement` with `data` on its standard input, which never passes through the shell's parser."""
    return f"base64 -d <<'_END_' | {statement}{then}\n{base64.encodebytes(data).decode()}_END_\n"


@dataclass(frozen=True)
class PbsHost:
    shell: Shell
    conf_file: str

    def run(self, *statements: str) -> dict[str, Reply]:
        """Run statements with PBS_EXEC and PBS_HOME set. They are looked up each time, since an upgrade moves them."""
        replies = self.shell.run(
            f"PBS_CONF_FILE={shlex.quote(self.conf_file)}; export PBS_CONF_FILE",
            '[ -r "$PBS_CONF_FILE" ] || { emit no-conf limited qstat --version; exit; }',
            '. "$PBS_CONF_FILE"',
            *statements,
        )
        if found := replies.get("no-conf"):
            if re.match(r"\s*version:", found.output.decode(errors="replace") + found.errors, re.I):
                raise PbsError(TORQUE)
            raise PbsError(
                f"PBS was not found: {self.conf_file} does not exist or cannot be read. If it is elsewhere, set pbs_conf_file."
            )
        return replies
