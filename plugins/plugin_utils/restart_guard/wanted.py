"""The hook that keeps offline states and comments on a server that forgets them when it starts."""

from ..hooks.hook_code.resource_values import FAILED_STOP
from ..hooks.names import GUARD_HOOK, PROVISION_HOOK
from ..hooks.render import render
from ..read.live import LAST_WRITER
from ..state.model import State, has_state
from ..want.model import Changes, Wanted, WantedHook

GUARD_VARIABLE = "pbs_restart_guard"
GUARD_CHOICES = ("auto", "always", "never")
_VNODES_A_STEP, _SECONDS_A_STEP, _LONGEST_PERIOD = 1000, 10, 120


def tick_seconds(have: State) -> int:
    """Each tick of a periodic hook copies all vnodes in a fork of the server, so a large machine has fewer."""
    return min(_LONGEST_PERIOD, _SECONDS_A_STEP * (1 + len(have.vnodes) // _VNODES_A_STEP))


def _hook(have: State) -> WantedHook:
    attributes: Changes = {"event": "management,runjob,periodic", "freq": str(tick_seconds(have)), "alarm": "120"}
    attributes |= {"order": "1", "enabled": "true"}
    return WantedHook(GUARD_VARIABLE, attributes, render({"name": GUARD_HOOK}, "restart_guard/hook_code/guard.py"))


def is_guard_possible(have: State, choice: str) -> bool:
    return choice != "never" and have.version.forgets_offline


def want_guard(wanted: Wanted, choice: str) -> None:
    """For a whole site, so that it also covers the nodes that an admin takes offline by hand."""
    have = wanted.have
    if not is_guard_possible(have, choice):
        wanted.hooks[GUARD_HOOK] = WantedHook(GUARD_VARIABLE, absent=True)
    elif choice == "always" or GUARD_HOOK in have.hooks or LAST_WRITER in have.files or _has_work(wanted):
        wanted.hooks[GUARD_HOOK] = _hook(have)
    else:
        # A complex that the collection has never had to change is left alone.
        wanted.with_any_change[GUARD_HOOK] = _hook(have)


def want_guard_if_needed(wanted: Wanted, choice: str) -> None:
    """For a run that changes only some things, or takes things back."""
    have = wanted.have
    if not is_guard_possible(have, choice) or wanted.keeps_hook(GUARD_HOOK):
        return
    if _writes_what_is_forgotten(wanted):
        wanted.hooks[GUARD_HOOK] = _hook(have)
    elif GUARD_HOOK in have.hooks and _has_work(wanted):
        del wanted.hooks[GUARD_HOOK]
        wanted.notes.append(f"The hook {GUARD_HOOK} stays, or a server restart would bring offline nodes back")


def _writes_what_is_forgotten(wanted: Wanted) -> bool:
    have = wanted.have
    for name, changes in wanted.vnodes.items():
        if changes.get("state") == "offline" and not has_state(have.vnodes[name], "offline"):
            return True
        if changes.get("comment") not in (None, have.vnodes[name].get("comment")):
            return True
    return any(
        changes.get("comment") not in (None, have.attributes_of(name).get("comment"))
        for name, changes in wanted.queues.items()
    )


def _has_work(wanted: Wanted) -> bool:
    """Whether a node is offline, or one of our hooks can take one offline."""
    states = {wanted.vnode_value(name, "state") or "" for name in wanted.have.vnodes}
    has_stamps = any(resource.name == FAILED_STOP for resource in wanted.remaining_resources())
    return any("offline" in state for state in states) or has_stamps or wanted.keeps_hook(PROVISION_HOOK)
