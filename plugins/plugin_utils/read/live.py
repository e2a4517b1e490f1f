"""Reads a live PBS server in one remote execution."""

import re
import shlex
from collections.abc import Collection
from dataclasses import dataclass

from ..errors import PbsError
from ..shell import Reply, Shell
from . import layout
from .parse import TORQUE

CONFIGURATION = ("server", "vnodes", "sched", "hooks")
WORKLOAD = ("jobs", "reservations")
# Only these are kept of a job. Its environment and arguments can hold secrets, and lines of any shape.
_JOB_LINES = re.compile(
    rb"^Job Id: \S+\n|^    (?:Job_Name|Job_Owner|job_state|queue|exec_vnode|schedselect|comment|Resource_List\.\S+) = .*\n(?:\t.*\n)*",
    re.M,
)


def _pbs(path: str, command: str) -> str:
    return f'emit {path} limited "$PBS_EXEC"/bin/{command}'


_STATUS = _pbs(layout.SERVER, "qstat -Bf") + " || exit"
_PARTS = {
    "server": [
        _pbs(layout.PRINTED, "qmgr -c 'print server'"),
        f'[ -r "$PBS_HOME/{layout.RESOURCEDEF}" ] && emit {layout.RESOURCEDEF} limited cat "$PBS_HOME/{layout.RESOURCEDEF}"',
    ],
    "vnodes": [_pbs(layout.VNODES, "pbsnodes -av")],
    "sched": [
        'scheds=$(limited "$PBS_EXEC"/bin/qmgr -c "list sched" 2>&1); listed=$?',
        'scheds() { [ $listed = 0 ] || exec >&2; printf "%s\\n" "$scheds"; return $listed; }',
        f"emit {layout.SCHEDS} scheds",
        """echo "$scheds" | { home="$PBS_HOME/sched_priv"; while read -r first second third; do case $first in Sched) name=$second;; """
        """sched_priv) if [ "$name" = default ]; then home=$third; elif [ -d "$third" ]; then """
        """emit "sched_priv_$name/sched_config" limited cat "$third/sched_config"; fi;; esac; done; """
        f"""emit {layout.sched_config("default")} limited cat "$home/sched_config"; }}""",
        f'[ -d "$PBS_HOME/hpcops" ] && emit {layout.LIVE}markers limited ls "$PBS_HOME/hpcops"',
    ],
    "hooks": [
        _pbs(layout.HOOKS, "qmgr -c 'print hook @default'"),
        _pbs(layout.BUILTIN_HOOKS, "qmgr -c 'list pbshook'"),
        f'for file in "$PBS_HOME"/{layout.HOOK_FILES}*.HK; do [ -f "$file" ] && emit "{layout.HOOK_FILES}${{file##*/}}" cat "$file"; done',
    ],
    "counters": [_pbs(layout.QUEUE_STATUS, "qstat -Qf")],
    "jobs": [_pbs(layout.JOBS, "qstat -f")],
    "history": [_pbs(layout.JOBS, "qstat -xf")],
    "reservations": [_pbs(layout.RESERVATIONS, "pbs_rstat -f")],
}
# Written by whichever run wrote to this complex last.
LAST_WRITER = layout.LIVE + "writer"
HOME = layout.LIVE + "home"


class ServerDown(PbsError):
    pass


@dataclass(frozen=True)
class Server:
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

    def read(self, parts: Collection[str]) -> dict[str, bytes]:
        writer = f'[ -r "$PBS_HOME/hpcops/writer" ] && emit {LAST_WRITER} cat "$PBS_HOME/hpcops/writer"'
        replies = self.run(
            writer,
            f'emit {HOME} printf %s "$PBS_HOME"',
            _STATUS,
            *(statement for part in parts for statement in _PARTS[part]),
        )
        if re.search(rb"pbs_version = \d\.", replies[layout.SERVER].output):
            raise PbsError(TORQUE)
        for path, reply in replies.items():
            _check(path, reply)
        files = {path: reply.output for path, reply in replies.items()}
        if layout.JOBS in files:
            files[layout.JOBS] = b"".join(_JOB_LINES.findall(files[layout.JOBS]))
        if files.get(layout.VNODES) == b"":
            files[layout.VNODES] = replies[layout.VNODES].errors.encode()
        return files


def _check(path: str, reply: Reply) -> None:
    if re.search(r"unauthorized|permission denied", reply.errors, re.I):
        raise PbsError(
            f"Reading PBS needs root on the server's host; set become in the inventory. It said: {reply.problem}"
        )
    is_empty = (path == layout.VNODES and "no node list" in reply.errors) or (
        path == layout.HOOKS and reply.status == 1 and not reply.errors
    )
    if path == layout.SERVER and reply.status:
        raise ServerDown(f"The PBS server does not answer qstat -Bf: {reply.problem}")
    if reply.status and not (is_empty and not reply.output.strip()):
        raise PbsError(f"Could not read {path} from PBS: {reply.problem}")
