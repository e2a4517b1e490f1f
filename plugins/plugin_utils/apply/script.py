"""Shell statements for each kind of write. A task's statements stop the script if they fail."""

import base64
import shlex
from dataclasses import dataclass

from .. import host_files
from ..plan.model import Command, FileWrite, SchedulerStep
from ..read.live import BOOT_FILE, SCHED_PID
from ..shell import feeding

ANOTHER_WRITER = host_files.CHANGED_MEANWHILE
NOT_RUNNING = b"not running"
_FUNCTIONS = [
    'work="$PBS_HOME/hpcops"',
    SCHED_PID,
    host_files.FUNCTIONS,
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


def _marker(sched: str) -> str:
    """It outlives a run that is cut between a write and the HUP."""
    return '"$work"/' + shlex.quote(f"hup-{sched}")


def can_signal(step: SchedulerStep) -> Task:
    return Task([f"emit scheduler active {_path(step.directories[0])} || exit"])


def write_file(step: FileWrite) -> Task:
    marking = [f"emit marker touch {_marker(step.sched)} || exit"] if step.sched else []
    return Task([*marking, host_files.put(_path(step.path), step.old, step.new, step.mode)])


def scheduler(step: SchedulerStep) -> Task:
    priv = _path(step.directories[0])
    if step.action == "hup":
        return Task([f"emit {shlex.quote('hup ' + step.name)} hup {priv} {_marker(step.name)} || exit"])
    folders = [f'emit scheduler folder {_path(each)} "$PBS_HOME/sched_priv" || exit' for each in step.directories]
    if step.action == "prepare":
        return Task(folders)
    start = f'"$PBS_EXEC"/sbin/pbs_sched -I {step.name}' + (f" -S {step.port}" if step.port else "")
    # PBS's init script does not stop it, and its lock does not always keep a second one from starting.
    is_running = f'grep -qs pbs_sched "/proc/$(head -n 1 {priv}/sched.lock 2>/dev/null)/cmdline"'
    at_boot = shlex.quote(f'[ "$PBS_START_SCHED" = 0 ] || {is_running} || {start} || true # hpcops.pbs')
    statements = [
        BOOT_FILE,
        f"""forget() {{ [ -w "$boot" ] && sed -i '/pbs_sched -I {step.name} .*# hpcops.pbs$/d' "$boot"; }}""",
        f'end() {{ kill "$pid"; for turn in $(seq 100); do sched_pid {priv} >/dev/null || return 0; sleep 0.2; done; '
        f'echo "scheduler {step.name} does not stop" >&2; return 1; }}',
    ]
    if step.action == "stop":
        return Task([*statements, "forget", f"if pid=$(sched_pid {priv}); then emit scheduler end || exit; fi"])
    # The daemon must not keep the run's lock or its pipes open.
    statements += [
        f'[ -w "${{boot%/*}}" ] && {{ grep -qs "pbs_sched -I {step.name} " "$boot" || printf "%s\\n" {at_boot} >> "$boot"; }}',
        f'if pid=$(sched_pid {priv}); then [ -e "$(readlink "/proc/$pid/exe")" ] || emit scheduler end || exit; fi',
        f'begin() {{ sched_pid {priv} >/dev/null && return; setsid {start} >"$work/started" 2>&1 4>&- 9>&-; '
        f"for turn in $(seq 100); do sched_pid {priv} >/dev/null && return; sleep 0.1; done; "
        f'echo "scheduler {step.name} did not start: $(cat "$work/started")" >&2; return 1; }}',
        "emit scheduler begin || exit",
    ]
    return Task(folders + statements)
