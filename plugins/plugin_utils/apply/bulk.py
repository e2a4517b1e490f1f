"""Sets values on many vnodes through one run of a periodic server hook."""

import os
import shlex
from dataclasses import replace

from ..hooks.names import BULK_HOOK, GUARD_HOOK
from ..hooks.render import render
from ..plan.model import Command, VnodeWrite
from ..shell import feeding
from ..state.model import AVAILABLE, State, has_state
from ..state.values import typed
from ..want.model import Changes
from .script import Task, qmgr_input

DEADLINE_SECONDS = 60


def request_seconds(have: State, vnodes: int | None = None) -> float:
    return 0.002 + (0.0002 * (vnodes or len(have.vnodes)) if have.version.saves_all_vnodes_each_time else 0)


def hook_seconds(have: State) -> float:
    return 2 + 0.0009 * len(have.vnodes)


def split(have: State, writes: list[VnodeWrite]) -> tuple[list[VnodeWrite], list[VnodeWrite]]:
    """What the hook can set, and the rest."""
    in_bulk, rest = [], []
    for write in writes:
        # The hook replaces these states, where qmgr leaves them.
        odd = {
            name
            for name in (write.names if "state" in write.values else ())
            if has_state(have.vnodes.get(name, {}), "Stale", "down", "sleep", "state-unknown", "unresolvable")
        }
        for is_odd in (False, True) if odd else (False,):
            names = [name for name in write.names if (name in odd) == is_odd]
            safe: Changes = {
                key: text
                for key, text in write.values.items()
                if _can_set(have, key, text) and not (is_odd and key == "state")
            }
            others = {key: text for key, text in write.values.items() if key not in safe}
            in_bulk += [replace(write, names=names, values=safe)] if safe and names else []
            rest += [replace(write, names=names, values=others)] if others and names else []
    # A vnode returns to service only once all its other values are in place.
    unfinished = {name for write in rest for name in write.names}
    for at, write in enumerate(in_bulk):
        if write.values.get("state", "offline") != "offline" and not unfinished.isdisjoint(write.names):
            rest.append(replace(write, values={"state": write.values["state"]}))
            in_bulk[at] = replace(write, values={key: text for key, text in write.values.items() if key != "state"})
    return [write for write in in_bulk if write.values], rest


def _can_set(have: State, key: str, text: str | None) -> bool:
    """A value that a hook unsets comes back at the next restart, unless the server forgets it then anyway."""
    if key in ("state", "comment"):
        # Earlier versions do not always save the state or comment that a hook sets.
        return have.version.forgets_offline
    return text is not None and (key.startswith(AVAILABLE) or key in ("Priority", "provision_enable", "current_aoe"))


def task(have: State, writes: list[VnodeWrite]) -> Task:
    """The hook acts only on a ticket that names this script's process, so it is safe to abandon."""
    ticket = f"{have.home}/hpcops/bulk-{os.urandom(8).hex()}"
    rows = [
        (" ".join(write.names), [_row(key, write.kinds[key], text) for key, text in write.values.items()])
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
    listing = f'listing=$(timeout {patience} "$PBS_EXEC"/bin/pbsnodes -v {shlex.quote(writes[-1].names[-1])})'
    shown = f"{listing} && {_test_for(*list(writes[-1].values.items())[-1])}"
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


def _test_for(key: str, text: str | None) -> str:
    """A shell command that succeeds if $listing shows the value."""
    if key == "state":
        has, pattern = text == "offline", "-x '     state = .*offline.*'"
    elif text is None:
        has, pattern = False, f"'^     {key} = '"
    else:
        has, pattern = True, "-xF " + shlex.quote(f"     {key} = {text}")
    return f"""{"" if has else "! "}printf '%s\\n' "$listing" | grep -q {pattern}"""


def _row(key: str, kind: str, text: str | None) -> tuple[str, str, object]:
    return key, kind, typed(kind, text) if text and kind in ("long", "float", "boolean") else text
