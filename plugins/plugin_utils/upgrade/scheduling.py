"""Stops and resumes scheduling on the server and on any further scheduler."""

from ..apply.converge import Converger
from ..errors import PbsError
from ..plan.model import Command
from ..state.model import State


def current(have: State) -> dict[str, str]:
    others = {
        f"sched {name}": values.get("scheduling", "False") for name, values in have.scheds.items() if name != "default"
    }
    return {"server": have.server.get("scheduling", "False")} | others


def put(converger: Converger, values: dict[str, str]) -> None:
    def differing(have: State) -> dict[str, str]:
        now = current(have)
        return {target: value for target, value in values.items() if now.get(target, value) != value}

    changes = differing(converger.state())
    commands = [Command(f"set {target} scheduling = {value}") for target, value in changes.items()]
    converger.done.steps += commands
    converger.done.diff += [f"~ {target}: scheduling = {value}" for target, value in changes.items()]
    if commands and not converger.check:
        converger.writer().write(list(commands))
        converger.reread_settings()
        if differing(converger.state()):
            raise PbsError("PBS took the command to set scheduling, but does not show it. Run again.")


def stop(converger: Converger) -> None:
    put(converger, dict.fromkeys(current(converger.state()), "False"))
