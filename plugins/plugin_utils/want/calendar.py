"""The variables pbs_prime_time, pbs_holidays and pbs_dedicated_time."""

import re
from datetime import date, datetime

from ..errors import PbsError, blame
from ..state.calendar_files import ALL_PRIME, DAYS, NO_PRIME, WEEKDAYS, Hours, Period
from . import fields

WHOLE_DAYS = {"prime": ALL_PRIME, "non_prime": NO_PRIME}


def read_week(source: str, given: object) -> dict[str, Hours]:
    """A day that is not named has no prime time."""
    named = {
        day: _hours(f"{source}.{day}", value)
        for day, value in fields.mapping(source, given, ("weekday", *DAYS)).items()
    }
    return {day: named.get(day) or (day in WEEKDAYS and named.get("weekday")) or NO_PRIME for day in DAYS}


def _hours(source: str, value: object) -> Hours:
    if isinstance(value, str):
        return WHOLE_DAYS[fields.choice(source, value, tuple(WHOLE_DAYS))]
    spec = fields.mapping(source, value, tuple(WHOLE_DAYS))
    if (words := (spec.get("prime"), spec.get("non_prime"))) in WHOLE_DAYS.values():
        return ALL_PRIME if words == ALL_PRIME else NO_PRIME
    begins, ends = (_clock(f"{source}.{key}", spec.get(key)) for key in WHOLE_DAYS)
    if begins == ends:
        raise PbsError(f"{source}: the two times are the same. For a whole day, write just prime or non_prime.")
    return begins, ends


def _clock(source: str, value: object) -> str:
    found = isinstance(value, str) and re.fullmatch(r"([01]?[0-9]|2[0-3]):?([0-5][0-9])", value.strip())
    if not found:
        raise PbsError(f'{source}: write a time like "17:30", with its quotes; without them YAML reads a number')
    return found[1].zfill(2) + found[2]


def _list(source: str, given: object) -> list[object]:
    if not isinstance(given, list):
        raise PbsError(f"{source}: a list is expected here")
    return given


def read_holidays(source: str, given: object, today: date) -> tuple[dict[int, str], list[date]]:
    """The file has only days' numbers, which count in every year. Returns those to write, and the dates that must wait."""
    dates = []
    for value in _list(source, given):
        try:
            dates.append(date.fromisoformat(str(value).strip()))
        except ValueError:
            raise PbsError(f"{source}: {value!r} is not a date like 2027-12-25") from None

    def number(day: date) -> int:
        return day.timetuple().tm_yday

    # A day of next year can be written once the day with its number has passed.
    soon = [day for day in dates if day.year == today.year + 1 and number(day) < number(today)]
    has_next_year = any(day.year > today.year for day in dates)
    this_year = [day for day in dates if day.year == today.year and (day >= today or not has_next_year)]
    later = [day for day in dates if day.year > today.year and day not in soon]
    return {number(day): f"{day:%b} {day.day}\t{day}" for day in this_year + soon}, later


def read_periods(source: str, given: object) -> list[Period]:
    periods = []
    for at, value in enumerate(_list(source, given)):
        spec = fields.mapping(f"{source}[{at}]", value, ("from", "to"))
        with blame(f"{source}[{at}]"):
            start, end = _moment(spec.get("from")), _moment(spec.get("to"))
            if start >= end:
                raise ValueError("it must end after it begins")
        periods.append((start, end))
    return periods


def _moment(value: object) -> datetime:
    if not re.fullmatch(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:00)?", str(value).strip()):
        raise ValueError(f"`from` and `to` are times of the server's clock like 2027-03-01 08:00, not {value!r}")
    return datetime.fromisoformat(str(value).strip())
