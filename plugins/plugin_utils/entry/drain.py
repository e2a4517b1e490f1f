"""The modules pbs_drain and pbs_resume."""

from typing import Any

from ..context import Context
from ..errors import PbsError
from ..findings import some
from ..maintenance.drain import Drain, resume, selected_vnodes
from ..ranges import fold_names


def pbs_drain(context: Context) -> dict[str, Any]:
    names, seconds = selected_vnodes(context), context.options["wait_seconds"]
    drain = Drain(context, names, context.options["reason"])
    obstacles, notes = "; ".join(drain.run(seconds)), context.converger.done.notes
    if reservations := drain.held_by("resv"):
        notes.append(f"The reservations {some(reservations)} have these nodes, and start no job on them meanwhile")
    if obstacles and (context.check or not seconds):
        notes.append(f"Still in the way: {obstacles}")
    result = context.converger.result() | {"vnodes": fold_names(names), "idle": not obstacles}
    result |= {"jobs": drain.held_by("jobs"), "reservations": reservations}
    if obstacles and seconds and not context.check:
        result.pop("diff", None)
        advice = "The nodes stay offline. Run drain again to go on waiting, or resume to give up."
        raise PbsError(f"After {seconds} s this is still in the way: {obstacles}. {advice}", **result)
    return result


def pbs_resume(context: Context) -> dict[str, Any]:
    others = resume(context, selected_vnodes(context))
    return context.converger.result() | {"offline": fold_names(others)}
