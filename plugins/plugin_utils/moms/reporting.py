"""HUPs a Cray's MoM until the server has its vnodes ready for jobs. After an upgrade or a restart one HUP may not do."""

import time
from collections.abc import Callable

from ..errors import Interrupted
from ..read.source import LiveSource
from ..state.model import State, Values, is_stale
from ..state.versions import Version
from .mom import FUNCTIONS

_MOST_HUPS = 5


def is_ready(have: State, vnode: Values) -> bool:
    """An old MoM still reports the old vnodes."""
    text = vnode.get("pbs_version", "")
    if not any(map(str.isdigit, text)) or (have.version.needs_vnode_license and "license" not in vnode):
        return False
    return text == have.version.text or Version.of(text).is_same_major(have.version)


def lacks_vnodes(have: State) -> bool:
    """Whether a Cray has none that is ready, or one that is free and would be skipped."""
    compute = [have.vnodes[name] for names in have.cray_nodes.values() for name in names]
    live = [vnode for vnode in compute if not is_stale(vnode)]
    return have.is_cray and (not live or any(vnode["state"] == "free" and not is_ready(have, vnode) for vnode in live))


def hup_until_reported(source: LiveSource, say: Callable[[str], None], check: bool) -> tuple[int, list[str]]:
    """The number of HUPs, and notes."""
    for count in range(_MOST_HUPS):
        try:
            have = source.read(("server", "vnodes"))
        except Interrupted:
            return count, []
        if not lacks_vnodes(have):
            return count, []
        hup = "true" if check else 'kill -HUP "$pid"'
        if not source.server.run(FUNCTIONS, "emit asked true", f"pid=$(mom_pid) && emit hup {hup}").get("hup"):
            return count, [
                "The Cray's vnodes are not all ready, and no MoM runs here to HUP; list the login nodes in pbs_mom_hosts"
            ]
        if check:
            return 1, []
        say("The Cray's vnodes are not all ready, so the MoM has been sent a HUP")
        # A HUP that comes before the server has taken in the last inventory starts it all over.
        time.sleep(2 * (count + 1) + len(have.vnodes) / 160)
    return _MOST_HUPS, [f"The Cray's vnodes may still not be ready after {_MOST_HUPS} HUPs; see the MoM's log"]
