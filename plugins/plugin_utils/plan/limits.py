"""PBS has two styles of limit, such as max_user_run and max_run. One complex can use only one of them."""

from collections.abc import Iterator
from copy import copy
from typing import NamedTuple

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


class Clash(NamedTuple):
    """A limit that PBS would refuse to set. The server's `queue` is empty."""

    queue: str
    key: str
    obstacle: str


def _kind(queue: str) -> str:
    return "queue" if queue else "server"


def _limits(values: Changes | Values) -> set[str]:
    return {key.partition(".")[0] for key, text in values.items() if text is not None} & _LIMITS


def _is_old(key: str) -> bool:
    return key.partition(".")[0] in catalog.OLD_LIMITS


def _pending(wanted: Wanted) -> dict[str, Changes]:
    """The limits that change, by queue; the server's name is empty. A queue that goes loses all of its own."""
    have = wanted.have
    changes = {"": wanted.server} | wanted.queues
    changes |= {name: dict.fromkeys(have.queues[name]) for name in wanted.absent_queues & have.queues.keys()}
    limits = {
        name: {key: text for key, text in each.items() if key.partition(".")[0] in _LIMITS}
        for name, each in changes.items()
    }
    return {name: differing(wanted, _kind(name), have.attributes_of(name), each) for name, each in limits.items()}


def _can_go_first(wanted: Wanted, queue: str, key: str) -> bool:
    """PBS takes an old limit beside these new ones, but only in that order."""
    exists = not queue or queue in wanted.have.queues
    return exists and not _is_old(key) and key.partition(".")[0] not in _EXCLUDING_OLD[_kind(queue)]


def clashes(wanted: Wanted) -> Iterator[Clash]:
    return _clashes(wanted, _pending(wanted))


def _clashes(wanted: Wanted, pending: dict[str, Changes]) -> Iterator[Clash]:
    final = {name: wanted.attributes_of(name) for name in ("", *wanted.queue_names())}
    for name, changes in pending.items():
        for key in (key for key, text in changes.items() if text is not None):
            for other, values in final.items():
                if _can_go_first(wanted, name, key):
                    values = {each: text for each, text in values.items() if each in wanted.have.attributes_of(other)}
                if found := _limits(values) & (_EXCLUDING_OLD[_kind(other)] if _is_old(key) else catalog.OLD_LIMITS):
                    yield Clash(name, key, f"{f'queue {other}' if other else 'the server'} has {min(found)}")
                    break


def plan_change_of_style(plan: Plan, wanted: Wanted) -> Wanted:
    """Where limits of both styles change, this plans those that must come first. Returns what is then still wanted."""
    pending = _pending(wanted)
    for clash in _clashes(wanted, pending):
        source = f"pbs_queues.{clash.queue}" if clash.queue else "pbs_server_attributes"
        raise PbsError(
            f"{source}: PBS cannot mix the old style of limit with the new anywhere in a complex. "
            f"{clash.key} cannot be set while {clash.obstacle}; make that null."
        )
    changes = [(name, key, text) for name, each in pending.items() for key, text in each.items()]
    if len({_is_old(key) for _, key, _ in changes}) < 2:
        return wanted
    unset = [change for change in changes if change[2] is None]
    first = [(name, key, text) for name, key, text in changes if text is not None and _can_go_first(wanted, name, key)]
    later = copy(wanted)
    later.server, later.queues = dict(wanted.server), {name: dict(each) for name, each in wanted.queues.items()}
    for name, key, text in unset + first:
        plan_attributes(plan, wanted, _kind(name), name, wanted.have.attributes_of(name), {key: text})
        (later.queues.get(name, {}) if name else later.server).pop(key, None)
    return later
