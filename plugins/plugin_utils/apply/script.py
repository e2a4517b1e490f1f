"""Shell statements for each kind of write. A task's statements stop the script if they fail."""

import base64
import hashlib
import shlex
from dataclasses import dataclass

from ..plan.model import Command, FileWrite
from ..read.live import SCHED_PID
from ..shell import feeding

ANOTHER_WRITER = 75
NOT_RUNNING = b"not running"
_FUNCTIONS = [
    'work="$PBS_HOME/hpcops"',
    SCHED_PID,
    'holds() { [ "$(sha256sum < "$1")" = "$2  -" ]; }',
    'replace() { file=$(readlink -f "$1"); holds "$file" "$2" || '
    f'{{ echo "$file was changed since it was read" >&2; return {ANOTHER_WRITER}; }}; '
    'cp -p "$file" "$file.hpcops" && cat > "$file.hpcops" && holds "$file.hpcops" "$3" && mv -f "$file.hpcops" "$file" && return; '
    'rm -f "$file.hpcops"; echo "$file could not be written, and is as it was" >&2; return 1; }',
    f'hup() {{ if pid=$(sched_pid "$1"); then kill -HUP "$pid" || return; else echo {NOT_RUNNING.decode()}; fi; rm -f "$2"; }}',
    'active() { [ -z "$PBS_SECONDARY" ] || sched_pid "$1" >/dev/null || { echo "no scheduler runs on this host of the failover pair, '
    'so none could be told of a new sched_config; name the active host in pbs_server" >&2; return 1; }; }',
]


@dataclass(frozen=True)
class Task:
    statements: list[str]
    seconds: float = 0.0


def claim(last_writer: str, writer: str) -> list[str]:
    """Go on only if no other run has written since this one read the complex."""
    return [
        *_FUNCTIONS,
        'emit setup mkdir -p -m 700 "$work" || exit',
        'emit setup touch "$work/lock" || exit',
        'exec 9>>"$work/lock"',
        'claim() { flock -w "$limit" 9 2>/dev/null; [ $? -ne 1 ] && '
        f'[ "$(cat "$work/writer" 2>/dev/null)" = {shlex.quote(last_writer)} ] || return {ANOTHER_WRITER}; '
        f'echo {writer}-busy > "$work/writer.new" && mv -f "$work/writer.new" "$work/writer" || '
        '{ echo "cannot write in $work; is the disk full?" >&2; return 1; }; }',
        "emit claim claim || exit",
        f"""trap 'echo {writer} > "$work/writer"' EXIT""",
    ]


def qmgr_input(commands: list[Command]) -> bytes:
    return b"".join(
        command.line.encode()
        + b"\n"
        + (b"" if command.content is None else base64.encodebytes(command.content) + b"\n")
        for command in commands
    )


def qmgr(commands: list[Command], seconds: float) -> Task:
    call = f'emit qmgr timeout $((limit + {int(4 * seconds)})) "$PBS_EXEC"/bin/qmgr -a'
    return Task([feeding(qmgr_input(commands), call, " || exit")], seconds)


def start_a_cycle() -> Task:
    """A node's return starts none by itself, so jobs could wait ten minutes for it."""
    qmgr = 'limited "$PBS_EXEC"/bin/qmgr -c'
    return Task(
        [f'{qmgr} "list server scheduling" | grep -q True && {qmgr} "set server scheduling = True" >/dev/null 2>&1']
    )


def job_command(number: int, command: list[str]) -> str:
    return f'emit jobs-{number} limited "$PBS_EXEC"/bin/{shlex.join(command)}\n'


def _path(path: str) -> str:
    return shlex.quote(path) if path.startswith("/") else '"$PBS_HOME"/' + shlex.quote(path)


def can_signal(step: FileWrite) -> Task:
    return Task([f"emit scheduler active {_path(step.path.rpartition('/')[0])} || exit"])


def write_file(step: FileWrite) -> Task:
    """The marker outlives a run that is cut between the write and the HUP."""
    marker = '"$work"/' + shlex.quote(f"hup-{step.sched}")
    statements = [f"emit marker touch {marker} || exit"] if step.sched else []
    if step.new != step.old:
        old, new = (hashlib.sha256(data).hexdigest() for data in (step.old, step.new))
        statements.append(feeding(step.new, f"emit file replace {_path(step.path)} {old} {new}", " || exit"))
    if step.sched:
        statements.append(
            f"emit {shlex.quote('hup ' + step.sched)} hup {_path(step.path.rpartition('/')[0])} {marker} || exit"
        )
    return Task(statements)
