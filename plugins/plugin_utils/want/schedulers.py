"""The variable pbs_schedulers, and the files that every scheduler has beside its sched_config."""

import re
from collections.abc import Mapping
from itertools import count
from typing import Any

from ..errors import PbsError, blame
from ..state import calendar_files, fairshare
from ..state.model import DEDICATED_TIME, HOLIDAYS, RESOURCE_GROUP, items
from ..state.sched_config import Setting
from ..state.site_values import SCHED_PLACES
from ..state.values import spell
from . import calendar, fields
from .declared import FILE_VARIABLES
from .fairshare import read_tree
from .model import Changes, Wanted
from .settings import check_formula, sched_config_keys

_FIRST_PORT = 15050


def add_schedulers(wanted: Wanted, variables: Mapping[str, Any]) -> None:
    """A further scheduler has the site's sched_config keys and files, but for those that it names itself."""
    common = {key: (f"pbs_{key}", variables[key]) for key in FILE_VARIABLES if variables.get(key) not in (None, "")}
    inherited = dict(wanted.sched_config)
    _add_files(wanted, "default", common, wanted.sched_config)
    for name, value in fields.mapping("pbs_schedulers", variables.get("schedulers")).items():
        source = f"pbs_schedulers.{name}"
        spec = fields.mapping(source, value, ("partition", "attributes", "config", "state", *FILE_VARIABLES))
        if fields.check_name(source, name, 15) == "default":
            raise PbsError(f"{source}: describe the default scheduler in pbs_sched_attributes and pbs_sched_config")
        if fields.is_absent(source, spec):
            wanted.absent_scheds.add(name)
            continue
        if not wanted.have.version.has_several_schedulers:
            raise PbsError(f"{source}: PBS has several schedulers from version 18.1")
        wanted.other_scheds[name] = wanted.other_scheds.get(name, {}) | _attributes(wanted, source, name, spec)
        wanted.started_scheds.add(name)
        held = wanted.have.sched_configs.get(name, wanted.have.sched_config)
        keys = inherited | sched_config_keys(wanted, f"{source}.config", spec.get("config"), held)
        wanted.other_sched_configs[name] = keys
        own = {key: (f"{source}.{key}", spec[key]) for key in FILE_VARIABLES if spec.get(key) is not None}
        _add_files(wanted, name, common | own, keys)


def _attributes(wanted: Wanted, source: str, name: str, spec: dict[str, Any]) -> Changes:
    have, given = wanted.have.scheds.get(name, {}), fields.mapping(f"{source}.attributes", spec.get("attributes"))
    places = {key: given.pop(key) for key in SCHED_PLACES if key in given}
    places |= {"partition": spec["partition"]} if "partition" in spec else {}
    changes: Changes = {}
    for key, value in places.items():
        with blame(f"{source}.{key}"):
            text = changes[key] = None if value is None else spell("string", value)
            if key != "partition" and (have.get(key, text) != text or not re.fullmatch(r"/[\w./+-]+", text or "")):
                raise ValueError("it is an absolute path, and can be chosen only for a new scheduler")
    changes |= fields.attribute_changes(wanted, "sched", f"{source}.attributes", given, have)
    check_formula(wanted, f"{source}.attributes", changes, have)
    if "sched_port" in have and changes.get("sched_port", have["sched_port"]) != have["sched_port"]:
        raise PbsError(f"{source}.attributes.sched_port: it can be chosen only for a new scheduler")
    return changes if have else new_scheduler(wanted, name) | changes


def new_scheduler(wanted: Wanted, name: str) -> Changes:
    """What one needs in order to run on the server's host."""
    have = wanted.have
    values: Changes = {"partition": name, "sched_host": have.server.get("server_host"), "scheduling": "True"}
    if have.version.calls_schedulers:
        taken = {wanted.other_sched(each).get("sched_port") for each in wanted.sched_names()}
        values["sched_port"] = next(port for port in map(str, count(_FIRST_PORT)) if port not in taken)
    return values


def queues_of(wanted: Wanted, sched: str) -> list[str]:
    """Those that would have no scheduler without this one."""
    served = {
        each
        for name in wanted.sched_names()
        if name != sched
        for each in items(wanted.other_sched(name).get("partition"))
    }
    own = set(items(wanted.have.scheds[sched].get("partition"))) - served
    return [name for name in wanted.queue_names() if wanted.queue(name).get("partition") in own]


def drop_unless_serving(wanted: Wanted, names: list[str]) -> None:
    for name in names:
        if queues := queues_of(wanted, name):
            wanted.notes.append(f"Scheduler {name} stays while it serves the queues {', '.join(queues)}")
        else:
            wanted.absent_scheds.add(name)


def _add_files(
    wanted: Wanted, sched: str, given: dict[str, tuple[str, object]], keys: dict[str, list[Setting]]
) -> None:
    """`given` has each variable's full name and its value. A new scheduler starts from the default one's files."""
    have = wanted.have

    def held(name: str) -> bytes:
        return have.priv_files.get((sched, name), have.priv_files.get(("default", name), b""))

    if "fairshare" in given:
        tree = read_tree(*given["fairshare"])
        wanted.priv_files[sched, RESOURCE_GROUP] = fairshare.with_tree(held(RESOURCE_GROUP), tree)
        if tree and not _sorts_by_fairshare(wanted, sched, keys):
            keys.setdefault("fair_share", [Setting("true")])
    if given.keys() & {"prime_time", "holidays"}:
        file, holidays = calendar_files.HolidaysFile(held(HOLIDAYS)), None
        week = calendar.read_week(*given["prime_time"]) if "prime_time" in given else file.week
        if "holidays" in given:
            holidays, later = calendar.read_holidays(*given["holidays"], have.now.date())
            if given["holidays"][1] and not holidays and not later:
                wanted.notes.append(
                    f"{given['holidays'][0]}: all its dates are past, so the scheduler keeps no holiday"
                )
            if later:
                wanted.notes.append(
                    f"{given['holidays'][0]}: the scheduler knows only one year, so {min(later)} and the dates after it "
                    "are written by a run in the twelve months before each"
                )
        wanted.priv_files[sched, HOLIDAYS] = file.with_calendar(have.now.year, week, holidays)
    if "dedicated_time" in given:
        periods = calendar.read_periods(*given["dedicated_time"])
        wanted.priv_files[sched, DEDICATED_TIME] = calendar_files.with_periods(held(DEDICATED_TIME), periods, have.now)


def _sorts_by_fairshare(wanted: Wanted, sched: str, keys: dict[str, list[Setting]]) -> bool:
    """Then the tree counts already, and fair_share would change the order."""
    config = wanted.have.sched_configs.get(sched, wanted.have.sched_config)
    own = wanted.sched_values() if sched == "default" else wanted.other_sched(sched)
    texts = [values.get("job_sort_formula", "") for values in (wanted.server_values(), own)]
    texts += [each.value for each in (config.settings | keys).get("job_sort_key", [])]
    return any(re.search("fair_?share", text) for text in texts)
