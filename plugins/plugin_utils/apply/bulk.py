"""Sets values on many vnodes through one run of a periodic server hook."""

import os
import shlex
from dataclasses import replace

from ..hooks.names import BULK_HOOK, GUARD_HOOK
from ..hooks.render import render
from ..plan.model import Command, VnodeWrite
from ..read.live import HOME
from ..shell import feeding
from ..state.model import AVAILABLE, State, has_state
from ..state.values import typed
from ..want.model import Changes
from .script import Task, qmgr_input

DEADLINE_SECONDS = 60


def request_seconds(have: State) -> float:
    return 0.002 + (0.0002 * len(have.vnodes) if have.version.saves_all_vnodes_each_time else 0)


def hook_seconds(have: State) -> float:
    return 2 + 0.0009 * len(have.vnodes)


def split(have: State, write: VnodeWrite) -> tuple[VnodeWrite, VnodeWrite]:
    """What the hook can set, and the rest. Values unset by a hook come back at the next restart."""
    # Earlier versions do not always save the state or comment that a hook sets.
    takes_states = have.version.forgets_offline
    keys = ["Priority", "provision_enable", "current_aoe", *(["comment"] if takes_states else [])]
    # The hook replaces a state, where qmgr adds to it.
    if takes_states and write.values.get("state") == "offline":
        keys += [] if any(has_state(have.vnodes[name], "Stale", "down") for name in write.names) else ["state"]
    safe: Changes = {
        key: text
        for key, text in write.values.items()
        if text is not None and (key.startswith(AVAILABLE) or key in keys)
    }
    rest = {key: text for key, text in write.values.items() if key not in safe}
    return replace(write, values=safe), replace(write, values=rest)


def task(have: State, writes: list[VnodeWrite]) -> Task:
    """The hook acts only on a ticket that names this script's process, so it is safe to abandon."""
    ticket = f"{have.files[HOME].decode()}/hpcops/bulk-{os.urandom(8).hex()}"
    rows = [
        (" ".join(write.names), [_row(key, write.kinds[key], str(text)) for key, text in write.values.items()])
        for write in writes
    ]
    patience = int(DEADLINE_SECONDS + 10 * hook_seconds(have))
    settings = {"name": BULK_HOOK, "ticket": ticket, "deadline_seconds": DEADLINE_SECONDS, "writes": rows}
    commands = [
        Command(f"create hook {BULK_HOOK} enabled = false, event = periodic, freq = 1, alarm = {patience}"),
        Command(
            f"import hook {BULK_HOOK} application/x-python base64 -",
            render(settings, "apply/hook_code/bulk.py"),
        ),
        Command(f"set hook {BULK_HOOK} enabled = true"),
    ]
    # Deleting the hook before the server has saved would discard everything, so wait until its last value shows.
    key, text = list(writes[-1].values.items())[-1]
    shown = f'timeout {patience} "$PBS_EXEC"/bin/pbsnodes -v {shlex.quote(writes[-1].names[-1])} | grep -qxF {shlex.quote(f"     {key} = {text}")}'
    statements = [
        f"ticket={shlex.quote(ticket)}",
        'rm -f "$work"/bulk-*',
        'cat /proc/uptime > "$ticket.uptime"',
        'echo $$ > "$ticket"',
        feeding(qmgr_input(commands), 'emit qmgr limited "$PBS_EXEC"/bin/qmgr -a', "; started=$?"),
        f"end=$(($(date +%s) + {patience}))",
        f'while [ $started = 0 ] && [ "$(date +%s)" -lt $end ]; do [ -e "$ticket.over" ] && break; {shown} && break; sleep 0.1; done',
        'rm -f "$ticket"*',
        "[ $started = 0 ] || exit",
        f'emit qmgr timeout {patience} "$PBS_EXEC"/bin/qmgr -c "delete hook {BULK_HOOK}" || exit',
    ]
    if any(write.values.keys() & {"state", "comment"} for write in writes):
        # The restart guard, if there is one, hears only of qmgr's requests. This one has it look at every vnode.
        survey = f'timeout {patience} "$PBS_EXEC"/bin/qmgr -c "unset hook {GUARD_HOOK} fail_action" >/dev/null 2>&1'
        statements.append(survey)
    return Task(statements, hook_seconds(have))


def _row(key: str, kind: str, text: str) -> tuple[str, str, object]:
    return key, kind, typed(kind, text) if kind in ("long", "float", "boolean") else text
