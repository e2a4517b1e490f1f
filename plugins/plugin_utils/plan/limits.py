"""PBS has two styles of limit, such as max_user_run and max_run. One complex can use only one of them."""

from copy import copy

from ..errors import PbsError
from ..state import catalog
from ..state.model import Values
from ..want.model import Changes, Wanted
from .attributes import differing, plan_attributes
from .model import Plan

_LIMITS = catalog.OLD_LIMITS | catalog.ENTITY_LIMITS
# Those that make PBS refuse an old one. An old one makes it refuse every new one.
_EXCLUDING_OLD = {
    "server": {"max_run", "max_run_res", "max_run_soft", "max_run_res_soft"},
    "queue": {"max_run", "max_run_res", "max_run_soft", "max_run_res_soft", "max_queued", "queued_jobs_threshold"},
}


def _kind(queue: str) -> str:
    return "queue" if queue else "server"


def _limits(values: Changes | Values) -> set[str]:
    return {key.partition(".")[0] for key, text in values.items() if text is not None} & _LIMITS


def plan_change_of_style(plan: Plan, wanted: Wanted) -> Wanted:
    """Unsets the limits of the one style before any of the other is set. Returns what is then still wanted."""
    have = wanted.have
    changes = {"": wanted.server} | wanted.queues
    for name in wanted.absent_queues & have.queues.keys():
        changes[name] = {key: None for key in have.queues[name] if key.partition(".")[0] in _LIMITS}
    found = {name: differing(wanted, _kind(name), have.attributes_of(name), each) for name, each in changes.items()}
    _refuse_mixing(wanted, {name: _limits(each) for name, each in found.items()})
    unset = {
        name: {key: text for key, text in each.items() if text is None and key.partition(".")[0] in _LIMITS}
        for name, each in found.items()
    }
    going = {key.partition(".")[0] in catalog.OLD_LIMITS for each in unset.values() for key in each}
    coming = {name in catalog.OLD_LIMITS for each in found.values() for name in _limits(each)}
    if not coming or going <= coming:
        return wanted
    for name, each in unset.items():
        plan_attributes(plan, wanted, _kind(name), name, have.attributes_of(name), dict(each))
    rest = {name: {key: text for key, text in each.items() if key not in unset[name]} for name, each in changes.items()}
    later = copy(wanted)
    later.server, later.queues = rest[""], {name: rest[name] for name in wanted.queues}
    return later


def _refuse_mixing(wanted: Wanted, being_set: dict[str, set[str]]) -> None:
    held = {name: _limits(wanted.attributes_of(name)) for name in ("", *wanted.queue_names())}
    for name, limits in being_set.items():
        for limit in sorted(limits):
            for other, others_limits in held.items():
                is_old = limit in catalog.OLD_LIMITS
                if clash := others_limits & (_EXCLUDING_OLD[_kind(other)] if is_old else catalog.OLD_LIMITS):
                    source = f"pbs_queues.{name}" if name else "pbs_server_attributes"
                    owner = f"queue {other}" if other else "the server"
                    raise PbsError(
                        f"{source}: PBS cannot mix the old style of limit with the new anywhere in a complex. "
                        f"{limit} cannot be set while {owner} has {min(clash)}; make that null."
                    )
