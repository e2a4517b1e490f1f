"""Stops and resumes scheduling on the server and on any further scheduler."""

from ..apply.converge import Converger
from ..state.model import State
from ..want.model import Wanted

_SERVER = "server"


def current(have: State) -> dict[str, str]:
    """By qmgr's name for each, as an upgrade's record holds it."""
    others = {
        f"sched {name}": values.get("scheduling", "False") for name, values in have.scheds.items() if name != "default"
    }
    return {_SERVER: have.server.get("scheduling", "False")} | others


def put(converger: Converger, values: dict[str, str]) -> None:
    def describe(have: State) -> Wanted:
        wanted, now = Wanted(have), current(have)
        for target, value in values.items():
            if now.get(target, value) == value:
                continue
            if target == _SERVER:
                wanted.server["scheduling"] = value
            else:
                wanted.other_scheds[target.removeprefix("sched ")] = {"scheduling": value}
        return wanted

    converger.converge(describe)


def stop(converger: Converger) -> None:
    put(converger, dict.fromkeys(current(converger.state()), "False"))
