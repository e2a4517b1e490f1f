"""The variables for the schedulers' files, the dynamic resources and the further schedulers."""

from datetime import date, timedelta
from typing import Any

from ..state import fairshare
from ..state.calendar_files import ALL_PRIME, DAYS, NO_PRIME, WEEKDAYS, HolidaysFile, Hours, coming_periods
from ..state.model import DEDICATED_TIME, HOLIDAYS, RESOURCE_GROUP, SCRIPTS, State
from ..want.dynamic_resources import command_of

_EMPTY: dict[str, Any] = {
    "fairshare": {},
    "prime_time": dict.fromkeys(("weekday", *DAYS[5:]), "prime"),
    "holidays": [],
    "dedicated_time": [],
}


def file_variables(have: State, sched: str) -> dict[str, Any]:
    """Of the default scheduler, those that say something. Of another, those that differ from the default one's."""
    usual = _EMPTY if sched == "default" else _all_variables(have, "default")
    return {name: value for name, value in _all_variables(have, sched).items() if value != usual[name]}


def _all_variables(have: State, sched: str) -> dict[str, Any]:
    tree, holidays, dedicated = (
        have.priv_files.get((sched, name), b"") for name in (RESOURCE_GROUP, HOLIDAYS, DEDICATED_TIME)
    )
    file, new_year = HolidaysFile(holidays), date(have.now.year, 1, 1)
    # The scheduler takes the days' numbers for this year's, whatever year the file names.
    dates = [new_year + timedelta(days=number - 1) for number in sorted(file.holidays) if 0 < number <= 366]
    days = ("weekday", *DAYS[5:]) if len({file.week[day] for day in WEEKDAYS}) == 1 else DAYS
    return {
        "fairshare": _members(fairshare.tree_in(tree)),
        "prime_time": {day: _hours(file.week.get(day, file.week["monday"])) for day in days},
        "holidays": [str(day) for day in dates if day.year == new_year.year],
        "dedicated_time": [
            {"from": f"{start:%Y-%m-%d %H:%M}", "to": f"{end:%Y-%m-%d %H:%M}"}
            for start, end in coming_periods(dedicated, have.now)
        ],
    }


def _hours(hours: Hours) -> object:
    if hours in (ALL_PRIME, NO_PRIME):
        return "prime" if hours == ALL_PRIME else "non_prime"
    return {key: f"{clock[:2]}:{clock[2:]}" for key, clock in zip(("prime", "non_prime"), hours, strict=True)}


def _members(tree: fairshare.Tree) -> dict[str, Any]:
    groups: dict[str, dict[str, Any]] = {entity.parent: {} for entity in tree.values()}
    for name, entity in tree.items():
        is_group = name in groups and name != fairshare.ROOT
        groups[entity.parent][name] = {"shares": entity.shares, "members": groups[name]} if is_group else entity.shares
    strangers = {fairshare.UNKNOWN: {"members": groups[fairshare.UNKNOWN]}} if fairshare.UNKNOWN in groups else {}
    return groups.get(fairshare.ROOT, {}) | strangers


def our_dynamic_resources(have: State) -> dict[str, bytes]:
    """The script of each that pbs_dynamic_resources made."""
    lines = {each.value for each in have.sched_config.settings.get("server_dyn_res", [])}
    return {
        name: have.priv_files["default", SCRIPTS + name]
        for name in have.resources
        if ("default", SCRIPTS + name) in have.priv_files
        if any(f"{name} !{command_of(have, name, is_counted)}" in lines for is_counted in (False, True))
    }
