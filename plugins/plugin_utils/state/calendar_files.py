"""The scheduler's files holidays, which has prime time too, and dedicated_time."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
WEEKDAYS = DAYS[:5]
# When prime time begins and when it ends, as in the file: like 0800, or all and none.
Hours = tuple[str, str]
ALL_PRIME, NO_PRIME = ("all", "none"), ("none", "all")
Period = tuple[datetime, datetime]
_PERIOD = re.compile(rb"\s*(\d+)/(\d+)/(\d+)\s+(\d+):(\d+)\s+(\d+)/(\d+)/(\d+)\s+(\d+):(\d+)")


def _hours(words: list[str]) -> Hours:
    prime, other = [*(word.lower() for word in words), *ALL_PRIME][:2]
    if prime.isdecimal() and other.isdecimal():
        return prime.zfill(4), other.zfill(4)
    return ALL_PRIME if prime == "all" or (other != "all" and (prime != "none" or other == "none")) else NO_PRIME


def _replaced(data: bytes, is_old: Callable[[bytes], object], new: list[str]) -> bytes:
    """The new lines stand where the first old one did. All other bytes stay."""
    lines = data.splitlines(keepends=True)
    at = next((at for at, line in enumerate(lines) if is_old(line)), len(lines))
    before = b"".join(lines[:at])
    before += b"\n" if before and not before.endswith(b"\n") else b""
    after = b"".join(line for line in lines[at:] if not is_old(line))
    return before + "".join(f"{line}\n" for line in new).encode() + after


@dataclass(frozen=True)
class HolidaysFile:
    data: bytes

    @cached_property
    def _rows(self) -> list[list[str]]:
        return [words for words in map(str.split, self.data.decode(errors="replace").splitlines()) if words]

    @cached_property
    def year(self) -> str:
        """Without one it is always prime time. Any will do: the holidays come again in every year."""
        return next((words[1] for words in self._rows if words[0] == "YEAR" and words[1:]), "")

    @cached_property
    def week(self) -> dict[str, Hours]:
        found = dict.fromkeys(DAYS, ALL_PRIME)
        for first, *rest in self._rows if self.year else []:
            found |= {day: _hours(rest) for day in DAYS if first == day or (first == "weekday" and day in WEEKDAYS)}
        return found

    @cached_property
    def holidays(self) -> set[int]:
        """Each is the number of a day in the year."""
        return {int(words[0]) for words in self._rows if words[0].isdecimal() and self.year}

    def with_calendar(self, year: int, week: dict[str, Hours], holidays: dict[int, str] | None) -> bytes:
        """`holidays` has a remark for each day. With None they stay."""
        days = self.holidays if holidays is None else set(holidays)
        if (week, days) == (self.week, self.holidays):
            return self.data
        data = self.data
        if week != self.week or not self.year:
            is_alike = len({week[day] for day in WEEKDAYS}) == 1
            rows = {"weekday": week["monday"]} if is_alike else {day: week[day] for day in WEEKDAYS}
            lines = [f"  {day}\t{hours[0]}\t{hours[1]}" for day, hours in (rows | _weekend(week)).items()]
            data = _replaced(data, re.compile(rf"\s*(weekday|{'|'.join(DAYS)})\s".encode()).match, lines)
        if days != self.holidays or not self.year:
            lines = [f"  {number}\t{remark}" for number, remark in sorted((holidays or {}).items())]
            data = _replaced(data, re.compile(rb"\s*\d+(\s|$)").match, lines)
            data = (
                _replaced(data, re.compile(rb"\s*YEAR\s").match, [f"YEAR {year}"])
                if self.year
                else f"YEAR {year}\n".encode() + data
            )
        return data


def _weekend(week: dict[str, Hours]) -> dict[str, Hours]:
    return {day: week[day] for day in DAYS if day not in WEEKDAYS}


def _period(line: bytes) -> Period | None:
    if found := _PERIOD.match(line):
        numbers = list(map(int, found.groups()))
        with suppress(ValueError):
            return _moment(*numbers[:5]), _moment(*numbers[5:])
    return None


def _moment(month: int, day: int, year: int, hour: int, minute: int) -> datetime:
    return datetime(year + 2000 if year < 90 else year, month, day, hour, minute)


def coming_periods(data: bytes, now: datetime) -> list[Period]:
    """Those of dedicated_time that have not ended, in order."""
    return sorted({period for period in map(_period, data.splitlines()) if period and period[1] > now})


def with_periods(data: bytes, periods: Collection[Period], now: datetime) -> bytes:
    """Periods that have ended mean nothing to the scheduler, so they are neither written nor taken out."""
    coming = sorted({period for period in periods if period[1] > now})
    if coming == coming_periods(data, now):
        return data
    lines = [f"{start:%m/%d/%Y %H:%M} {end:%m/%d/%Y %H:%M}" for start, end in coming]
    return _replaced(data, lambda line: coming_periods(line, now), lines)
