"""The scheduler's calendar: prime time, holidays and dedicated time. All times are the server's local ones."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

from ..state.calendar_files import ALL_PRIME, DAYS, HolidaysFile, Period, coming_periods
from ..state.model import DEDICATED_TIME, HOLIDAYS, State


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
    sched: str = "default"

    @property
    def now(self) -> datetime:
        return self.have.now

    @cached_property
    def _file(self) -> HolidaysFile:
        return HolidaysFile(self.have.priv_files.get((self.sched, HOLIDAYS), b""))

    def is_prime_at(self, time: datetime) -> bool:
        hours = self._file.week[DAYS[time.weekday()]]
        if time.timetuple().tm_yday in self._file.holidays:
            return False
        if not hours[0].isdecimal():
            return hours == ALL_PRIME
        begins, ends, clock = int(hours[0]), int(hours[1]), time.hour * 100 + time.minute
        return begins <= clock < ends if begins <= ends else not ends <= clock < begins

    @cached_property
    def is_prime(self) -> bool:
        return self.is_prime_at(self.now)

    @cached_property
    def next_change(self) -> datetime | None:
        """When prime time next begins or ends."""
        clocks = {int(word) for hours in self._file.week.values() for word in hours if word.isdecimal()}
        midnight = self.now.replace(hour=0, minute=0, second=0, microsecond=0)
        for day in range(367):
            for clock in sorted(clocks | {0}):
                time = midnight + timedelta(days=day, hours=clock // 100, minutes=clock % 100)
                if time > self.now and self.is_prime_at(time) != self.is_prime:
                    return time
        return None

    @cached_property
    def dedicated(self) -> Period | None:
        """The period that has begun, or else the next."""
        return next(iter(coming_periods(self.have.priv_files.get((self.sched, DEDICATED_TIME), b""), self.now)), None)

    def setting(self, key: str, default: str) -> str:
        """Of sched_config, as it is in force now."""
        period = "prime" if self.is_prime else "non_prime"
        config = self.have.sched_configs.get(self.sched, self.have.sched_config)
        values = [each.value for each in config.settings.get(key, []) if each.when in ("all", period)]
        return values[-1] if values else default
