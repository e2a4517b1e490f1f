"""Jobs that wait for prime time or dedicated time to begin or end."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from ..request.job import Job
from ..request.text import is_true, number
from .cause import Cause
from .prime_time import Calendar, shown

# The scheduler takes a job without a walltime to run for this long.
_NO_WALLTIME = timedelta(days=5 * 365)


def end_if_started(job: Job, now: datetime) -> datetime:
    """One that can shrink to fit counts with its shortest time."""
    seconds = number(job.resources.get("min_walltime") or job.resources.get("walltime"))
    return now + (_NO_WALLTIME if seconds is None else min(_NO_WALLTIME, timedelta(seconds=min(seconds, 1e9))))


class TimeCauses:
    def __init__(self, calendar: Calendar) -> None:
        self.calendar, setting = calendar, calendar.setting
        self.dedicated_prefix = setting("dedicated_prefix", "ded")
        self.prime_prefix, self.other_prefix = setting("primetime_prefix", "p_"), setting("nonprimetime_prefix", "np_")
        self.guards_boundary = is_true(setting("backfill_prime", "false"))
        self.exempts_anytime_queues = is_true(setting("prime_exempt_anytime_queues", "false"))
        self.spill = timedelta(seconds=number(setting("prime_spill", "0")) or 0)

    def of(self, job: Job) -> Iterator[Cause]:
        yield from self._dedicated(job)
        yield from self._prime(job)

    def _would_outlast(self, job: Job, time: datetime) -> tuple[str, str]:
        left = max(0, int((time - self.calendar.now).total_seconds()) - 60)
        walltime = job.resources.get("walltime")
        has = f"With walltime={walltime}" if walltime else "With no walltime"
        return (
            f"{has} it would still run at {shown(time)}",
            f"qalter -l walltime={left // 3600:02}:{left // 60 % 60:02}:00",
        )

    def _dedicated(self, job: Job) -> Iterator[Cause]:
        now, period, is_its_queue = (
            self.calendar.now,
            self.calendar.dedicated,
            job.queue.startswith(self.dedicated_prefix),
        )
        is_dedicated = bool(period and period[0] <= now)
        if is_its_queue and not is_dedicated:
            remedy = (
                f"The next begins at {shown(period[0])}." if period else "Add a period to sched_priv/dedicated_time."
            )
            yield Cause.plain(
                "dedicated_time", job.queue, f"Queue {job.queue} runs jobs only in dedicated time.", remedy
            )
        elif period and is_dedicated and not is_its_queue:
            reason = f"It is dedicated time, in which only queues named {self.dedicated_prefix}... run jobs."
            yield Cause.plain("dedicated_time", "now", reason, f"It ends at {shown(period[1])}.")
        elif period and end_if_started(job, now) > period[is_dedicated]:

            def describe() -> tuple[str, str]:
                lasts, command = self._would_outlast(job, period[is_dedicated])
                reason = f"{lasts}, when dedicated time {'ends' if is_dedicated else 'begins'}."
                return reason, f"Shorten it with {command}, or wait until {shown(period[1])}."

            yield Cause("dedicated_time", "boundary", describe)

    def _prime(self, job: Job) -> Iterator[Cause]:
        calendar, change = self.calendar, self.calendar.next_change
        for_prime, for_other = job.queue.startswith(self.prime_prefix), job.queue.startswith(self.other_prefix)
        coming = "non-prime time" if calendar.is_prime else "prime time"
        is_exempt = self.exempts_anytime_queues and not (for_prime or for_other)
        if for_other if calendar.is_prime else for_prime:
            remedy = (
                f"That begins at {shown(change)}." if change else "sched_priv/holidays has no such time; move the job."
            )
            yield Cause.plain("prime_time", job.queue, f"Queue {job.queue} runs jobs only in {coming}.", remedy)
        elif (
            self.guards_boundary
            and change
            and not is_exempt
            and end_if_started(job, calendar.now) > change + self.spill
        ):

            def describe() -> tuple[str, str]:
                lasts, command = self._would_outlast(job, change + self.spill)
                return f"{lasts}, in {coming}, and backfill_prime forbids that.", f"Shorten it with {command}."

            yield Cause("prime_time", "boundary", describe)
