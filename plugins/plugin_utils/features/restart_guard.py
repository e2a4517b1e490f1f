"""The hook that keeps offline states and comments on a server that forgets them when it starts."""

from ..hooks.render import GUARD_HOOK, PROVISION_HOOK, SWITCH_HOOK, render
from ..read.live import LAST_WRITER
from ..state.model import State, has_state
from ..want.model import Changes, Wanted, WantedHook

SOURCE = "pbs_restart_guard"
CHOICES = ("auto", "always", "never")
_VNODES_A_STEP, _SECONDS_A_STEP, _LONGEST_PERIOD = 1000, 10, 120


def _hook(have: State) -> WantedHook:
    # Each tick copies all vnodes in a fork of the server, so a large machine has fewer.
    period = min(_LONGEST_PERIOD, _SECONDS_A_STEP * (1 + len(have.vnodes) // _VNODES_A_STEP))
    attributes: Changes = {"event": "management,runjob,periodic", "freq": str(period), "alarm": "120"}
    attributes |= {"order": "1", "enabled": "true"}
    return WantedHook(SOURCE, attributes, render({"name": GUARD_HOOK}, "restart_guard"))


def is_possible(have: State, choice: str) -> bool:
    return choice != "never" and have.version.forgets_offline


def want(wanted: Wanted, choice: str) -> None:
    """For a whole site, so that it also covers the nodes that an admin takes offline by hand."""
    have = wanted.have
    if not is_possible(have, choice):
        wanted.hooks[GUARD_HOOK] = WantedHook(SOURCE, absent=True)
    elif choice == "always" or GUARD_HOOK in have.hooks or LAST_WRITER in have.files or _has_work(wanted):
        wanted.hooks[GUARD_HOOK] = _hook(have)
    else:
        # A complex that the collection has never had to change is left alone.
        wanted.with_any_change[GUARD_HOOK] = _hook(have)


def want_if_needed(wanted: Wanted, choice: str) -> None:
    """For a run that changes only some things, or takes things back."""
    have = wanted.have
    if not is_possible(have, choice) or wanted.keeps_hook(GUARD_HOOK):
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
    return any("offline" in state for state in states) or any(map(wanted.keeps_hook, (PROVISION_HOOK, SWITCH_HOOK)))
