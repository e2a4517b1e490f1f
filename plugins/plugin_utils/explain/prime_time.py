"""The scheduler's calendar: prime time, holidays and dedicated time. All times are the server's local ones."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

from ..read import layout
from ..read.listings import text_of
from ..state.model import State

_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_PERIOD = re.compile(r"\s*(\d+)/(\d+)/(\d+)\s+(\d+):(\d+)\s+(\d+)/(\d+)/(\d+)\s+(\d+):(\d+)")


def time_in(text: str | None) -> datetime | None:
    """As qstat prints one."""
    try:
        return datetime.strptime(" ".join(str(text).split()), "%a %b %d %H:%M:%S %Y")
    except ValueError:
        return None


def shown(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M}"


@dataclass
class Calendar:
    have: State

    @cached_property
    def now(self) -> datetime:
        """The controller's, for a snapshot that does not say."""
        try:
            return datetime.fromisoformat(self._text(layout.LOCAL_TIME).strip())
        except ValueError:
            return datetime.now()

    def _text(self, path: str) -> str:
        return text_of(self.have.files.get(path, b""))

    @cached_property
    def _holidays_file(self) -> dict[str, list[str]]:
        """By each line's first word. `weekday` stands for five lines."""
        rows = {}
        for first, *rest in filter(None, map(str.split, self._text(layout.HOLIDAYS).splitlines())):
            for name in _DAYS[:5] if first == "weekday" else [first.lstrip("0")]:
                rows[name] = [word.lower() for word in rest]
        return rows

    def is_prime_at(self, time: datetime) -> bool:
        rows = self._holidays_file
        if "YEAR" not in rows:
            return True
        if str(time.timetuple().tm_yday) in rows:
            return False
        prime, other = [*rows.get(_DAYS[time.weekday()], []), "all", "none"][:2]
        if not (prime.isdecimal() and other.isdecimal()):
            return prime == "all" or (other != "all" and (prime != "none" or other == "none"))
        begins, ends, clock = int(prime), int(other), time.hour * 100 + time.minute
        return begins <= clock < ends if begins <= ends else not ends <= clock < begins

    @cached_property
    def is_prime(self) -> bool:
        return self.is_prime_at(self.now)

    @cached_property
    def next_change(self) -> datetime | None:
        """When prime time next begins or ends."""
        clocks = {int(word) for day in _DAYS for word in self._holidays_file.get(day, [])[:2] if word.isdecimal()}
        midnight = self.now.replace(hour=0, minute=0, second=0, microsecond=0)
        for day in range(367):
            for clock in sorted(clocks | {0}):
                time = midnight + timedelta(days=day, hours=clock // 100, minutes=clock % 100)
                if time > self.now and self.is_prime_at(time) != self.is_prime:
                    return time
        return None

    @cached_property
    def dedicated(self) -> tuple[datetime, datetime] | None:
        """The period that has begun, or else the next."""
        periods = []
        for found in filter(None, map(_PERIOD.match, self._text(layout.DEDICATED_TIME).splitlines())):
            with suppress(ValueError):
                numbers = list(map(int, found.groups()))
                periods.append((_moment(*numbers[:5]), _moment(*numbers[5:])))
        return min((period for period in periods if period[1] > self.now), default=None)

    def setting(self, key: str, default: str) -> str:
        """Of sched_config, as it is in force now."""
        period = "prime" if self.is_prime else "non_prime"
        values = [each.value for each in self.have.sched_config.settings.get(key, []) if each.when in ("all", period)]
        return values[-1] if values else default


def _moment(month: int, day: int, year: int, hour: int, minute: int) -> datetime:
    return datetime(year + 2000 if year < 90 else year, month, day, hour, minute)
