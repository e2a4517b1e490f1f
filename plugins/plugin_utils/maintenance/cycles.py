"""A scheduling cycle that began while a node was free can still start a job on it."""

import time

from ..state.model import State
from ..state.values import amount


def may_be_in_cycle(have: State, since: float) -> bool:
    """Whether one that began before that moment of `time.monotonic` may still be going on."""
    states = [have.server.get("server_state", ""), *(values.get("state", "") for values in have.scheds.values())]
    longest = amount("time", have.sched.get("sched_cycle_length", "1200"))
    return "scheduling" in map(str.lower, states) and time.monotonic() - since < longest
