"""The module pbs_undo."""

from typing import Any

from ..context import Context
from ..errors import PbsError
from ..plan.model import Plan
from ..state.model import State
from ..undo import record, reversal
from ..want.model import Wanted
from .going_back import go_back

_RUNS_LISTED = 5


def pbs_undo(context: Context) -> dict[str, Any]:
    controller = context.controller
    if not context.options["run"]:
        commands = [context.undo_command(path) for path in record.runs(context.records_dir)[-_RUNS_LISTED:]]
        listed = ["The last runs, oldest first:", *commands] if commands else [f"{context.records_dir} has none."]
        raise PbsError("\n".join(["Name the run to take back in pbs_undo_run.", *listed]))
    history = record.load(controller.path(context.options["run"]), controller.host)

    def describe(have: State) -> Wanted:
        return reversal.describe(have, history, context.guard)

    def show(plan: Plan) -> None:
        if not controller.shows_diff:
            controller.say("\n".join(["Taking back:", *plan.diff]))

    return go_back(context, describe, show, saves_snapshot=False)
