"""Reads a live PBS server in one remote execution."""

import os
import re
import shlex
from collections.abc import Collection
from dataclasses import dataclass

from ..errors import TORQUE, Interrupted, PbsError
from ..shell import TIMED_OUT, PbsHost, Reply
from ..state.model import PRIV_FILES, SCRIPTS
from ..state.versions import Version
from . import layout, raw_comments, vnode_fields, workload

CONFIGURATION = ("server", "vnodes", "sched", "hooks")
WORKLOAD = ("jobs", "reservations")
_SEPARATOR = "~" + os.urandom(5).hex()
_LOCALTIME, _JOB_FIELDS, _IDS, _RESERVATION_IDS = (
    layout.LIVE + name for name in ("localtime", "job_fields", "ids", "reservation_ids")
)
_USAGE_ERROR = 2


def _pbs(path: str, command: str) -> str:
    return f'emit {path} limited "$PBS_EXEC"/bin/{command}'


def _jobs(history: str, form: workload.Form = workload.JOBS, plain_form: workload.Form = workload.JOBS) -> list[str]:
    """Filtered on the host, so that no job's environment travels. Before 18.1 qstat has only the plain listing."""
    kept = plain_form.kept
    fields = f"/^(Job Id: |    ({form.kept})=)/p"
    # The hold space tells whether a wrapped line belongs to an attribute that is kept.
    plain = (
        f"/^[^\\t]/{{x;s/.*//;x}};/^    ({kept}) = /{{x;s/.*/k/;x}};/^Job Id: /p;"
        "s/^(    (Account_Name|Variable_List) = ).*/\\1/p;x;/k/{x;p;b};x"
    )
    qstat = f'"$PBS_EXEC"/bin/qstat -{history}f'
    return [
        # Without TZ, the C library looks at /etc/localtime again for each time that qstat prints.
        'filtered() { script=$1; shift; return $(export TZ="${TZ-:/etc/localtime}"; { { limited "$@"; echo $? >&5; } | sed -rn "$script" >&4; } 5>&1); }',
        f"""emit {_JOB_FIELDS} filtered '{fields}' {qstat} -F dsv -D "$(printf '\\n    ')"; """
        f"if [ $? = {_USAGE_ERROR} ]; then {_pbs(_IDS + '-before', 'qselect' + (history and ' -x'))}; "
        f"emit {layout.JOBS} filtered '{plain}' {qstat}; {_pbs(_IDS, 'qselect' + (history and ' -x'))}; fi",
    ]


# The lock file may be stale, or be the other host's in a failover pair, so the process must prove to be a scheduler.
# One that has ended keeps its name until it is reaped, but not its command line.
SCHED_PID = (
    'sched_pid() { for lock in "$1/sched.lock" "$1/sched.lock.secondary"; do pid=$(head -n 1 "$lock" 2>/dev/null | tr -cd 0-9); '
    'case $(cat "/proc/${pid:-0}/comm" 2>/dev/null) in pbs_sched*) grep -qs . "/proc/$pid/cmdline" && echo "$pid" && return;; esac; done; return 1; }'
)
# PBS's init script reads this file once it has started the daemons.
BOOT_FILE = 'boot="$PBS_EXEC/lib"; [ -d "$boot" ] || boot="${boot}64"; boot="$boot/init.d/limits.post_services"'
_STATUS = _pbs(layout.SERVER, "qstat -Bf") + " || exit"
_PARTS = {
    "server": [
        f"print_all server {layout.PRINTED}",
        f'[ -r "$PBS_HOME/{layout.RESOURCEDEF}" ] && emit {layout.RESOURCEDEF} limited cat "$PBS_HOME/{layout.RESOURCEDEF}"',
        f'[ -r "$PBS_HOME/hpcops/deletion" ] && emit {layout.DELETION} cat "$PBS_HOME/hpcops/deletion" && '
        'for lock in "$PBS_HOME"/server_priv/server.lock*; do '
        f'[ "$lock" -nt "$PBS_HOME/hpcops/deletion" ] && emit {layout.RESTARTED} true; done',
    ],
    "vnodes": [
        # Only the plain listing is certain before PBS 14.
        f'vnodes() {{ limited "$PBS_EXEC"/bin/pbsnodes -av -F dsv -D "{_SEPARATOR}" 2>/dev/null; '
        f'case $? in 0) ;; {TIMED_OUT}) return {TIMED_OUT};; *) limited "$PBS_EXEC"/bin/pbsnodes -av;; esac; }}',
        f"emit {layout.VNODES} vnodes",
        f"[ -r /etc/localtime ] && emit {_LOCALTIME} cat /etc/localtime",
    ],
    "sched": [
        'scheds=$(limited "$PBS_EXEC"/bin/qmgr -c "list sched" 2>&1); listed=$?',
        f'emit {layout.SCHEDS} replayed "$scheds" $listed',
        # A comment's lines could pass for attributes.
        f"""case $scheds in *" comment = "*) print_all sched {layout.PRINTED_SCHEDS}; """
        """scheds=$(limited "$PBS_EXEC"/bin/qmgr -c "list sched @default sched_priv");; esac""",
        SCHED_PID,
        BOOT_FILE,
        f'files_of() {{ for file in {" ".join(PRIV_FILES)}; do [ -f "$2/$file" ] && emit "$1/$file" cat "$2/$file"; done; }}',
        # What a deleted scheduler has left, or an admin has made ready for a new one.
        """for left in "$PBS_HOME"/sched_priv_*; do [ -d "$left" ] || continue; """
        """echo "$scheds" | grep -qxF "Sched ${left##*/sched_priv_}" || files_of "${left##*/}" "$left"; done""",
        # After an upgrade a further scheduler still runs the old program, since PBS's init script does not stop it.
        """is_started() { pid=$(sched_pid "$2") && [ -e "$(readlink "/proc/$pid/exe")" ] && """
        """{ grep -qs "pbs_sched -I $1 " "$boot" || { [ -w "${boot%/*}" ] && return 1; true; }; }; }""",
        """echo "$scheds" | { home="$PBS_HOME/sched_priv"; while read -r first second third; do case $first in Sched) name=$second;; """
        """sched_priv) if [ "$name" = default ]; then home=$third; else files_of "sched_priv_$name" "$third"; """
        f"""is_started "$name" "$third" || emit "{layout.UNSTARTED}$name" true; fi;; esac; done; """
        f"""[ -f "$home/sched_config" ] || emit {layout.sched_config("default")} cat "$home/sched_config"; files_of sched_priv "$home"; """
        f"""for file in "$home"/{SCRIPTS}*; do [ -f "$file" ] && emit "sched_priv/{SCRIPTS}${{file##*/}}" cat "$file"; done; }}""",
        f"emit {layout.LOCAL_TIME} date +%Y-%m-%dT%H:%M:%S",
        f'[ -d "$PBS_HOME/hpcops" ] && emit {layout.LIVE}markers limited ls "$PBS_HOME/hpcops"',
    ],
    "hooks": [
        _pbs(layout.HOOKS, "qmgr -c 'print hook @default'"),
        _pbs(layout.BUILTIN_HOOKS, "qmgr -c 'list pbshook'"),
        f'for file in "$PBS_HOME"/{layout.HOOK_FILES}*.HK "$PBS_HOME"/{layout.HOOK_FILES}PBS*.CF; do [ -f "$file" ] && emit "{layout.HOOK_FILES}${{file##*/}}" cat "$file"; done',
    ],
    "counters": [_pbs(layout.QUEUE_STATUS, "qstat -Qf")],
    "jobs": _jobs(""),
    "history": _jobs("x"),
    "jobs_in_detail": _jobs("", workload.JOBS_IN_DETAIL, workload.JOBS_IN_DETAIL),
    # In the plain listing, a line of a job's variables could pass for one of the details.
    "jobs_to_save": _jobs("", workload.JOBS_IN_DETAIL),
    # It follows "sched". A lock without a process shows nothing on a failover pair, or where the scheduler is elsewhere.
    "scheduler_now": [
        """priv=$(echo "$scheds" | sed -n '/^Sched default/,/^$/s/^[[:space:]]*sched_priv = //p'); priv=${priv:-$PBS_HOME/sched_priv}""",
        '[ -e "$priv/sched.lock" ] && [ -z "$PBS_SECONDARY" ] && [ "$PBS_START_SCHED" != 0 ] && '
        f'! sched_pid "$priv" >/dev/null && emit {layout.SCHEDULER_STOPPED} true',
    ],
    "reservations": [_pbs(layout.RESERVATIONS, "pbs_rstat -f"), _pbs(_RESERVATION_IDS, "pbs_rstat -B")],
}
# Written by whichever run wrote to this complex last.
LAST_WRITER = layout.LIVE + "writer"


class ServerDown(Interrupted):
    pass


@dataclass(frozen=True)
class Server(PbsHost):
    def read_printed(self, commands: dict[str, str]) -> dict[str, bytes]:
        """What qmgr prints, by the given paths. An object that has gone meanwhile is not a failure."""
        replies = self.run(*(_pbs(path, f"qmgr -c {shlex.quote(command)}") for path, command in commands.items()))
        return {path: reply.output for path, reply in replies.items()}

    def read(self, parts: Collection[str]) -> dict[str, bytes]:
        writer = f'[ -r "$PBS_HOME/hpcops/writer" ] && emit {LAST_WRITER} cat "$PBS_HOME/hpcops/writer"'
        replies = self.run(
            raw_comments.FUNCTIONS,
            writer,
            f'emit {layout.HOME} printf %s "$PBS_HOME"',
            _STATUS,
            *(statement for part in parts for statement in _PARTS[part]),
        )
        # The server's comment comes before its version.
        versions = re.findall(rb"^\s*pbs_version = (.*[0-9].*)", replies[layout.SERVER].output, re.M)
        if versions and Version.of(versions[-1].decode(errors="replace")).is_torque:
            raise PbsError(TORQUE)
        if _IDS in replies:
            del replies[_JOB_FIELDS]
        for path, reply in replies.items():
            _check(path, reply)
        files = {path: reply.output for path, reply in replies.items()}
        _make_unambiguous(files)
        if files.get(layout.VNODES) == b"":
            files[layout.VNODES] = replies[layout.VNODES].errors.encode()
        return files


def _make_unambiguous(files: dict[str, bytes]) -> None:
    """Afterwards no one's text in these listings can pass for an attribute, a vnode or a job."""
    raw_comments.quote(files)
    localtime = files.pop(_LOCALTIME, b"")
    if files.get(layout.VNODES, b"").startswith(b"Name="):
        files[layout.VNODES] = vnode_fields.as_listing(files[layout.VNODES], _SEPARATOR.encode(), localtime)
    if _JOB_FIELDS in files:
        files[layout.JOBS] = workload.listing_of_fields(files.pop(_JOB_FIELDS))
    elif _IDS in files:
        ids = {*files.pop(_IDS + "-before").split(), *files.pop(_IDS).split()}
        files[layout.JOBS] = workload.kept(files[layout.JOBS].split(b"\n"), workload.JOBS_IN_DETAIL, ids)
    if _RESERVATION_IDS in files:
        ids = set(files.pop(_RESERVATION_IDS).split())
        files[layout.RESERVATIONS] = workload.kept(files[layout.RESERVATIONS].split(b"\n"), workload.RESERVATIONS, ids)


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
