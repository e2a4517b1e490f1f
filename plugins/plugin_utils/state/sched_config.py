"""The scheduler's configuration file, read and edited without disturbing its other bytes."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from .versions import Version

REPEATABLE = frozenset({"job_sort_key", "node_sort_key", "server_dyn_res", "peer_queue"})
_SWITCHES = """round_robin by_queue fair_share help_starving_jobs backfill backfill_prime prime_exempt_anytime_queues
    preemptive_sched fairshare_enforce_no_shares strict_ordering strict_fifo update_comments allow_aoe_calendar"""
# For each key with a fixed form: its pattern, and that in words.
VALUES = dict.fromkeys(_SWITCHES.split(), ("(?i)true|false", "true or false"))
VALUES |= dict.fromkeys(("half_life", "max_starve", "prime_spill", "fairshare_decay_time"), ("[0-9:]+", "a time"))
VALUES |= dict.fromkeys(("unknown_shares", "log_filter", "preempt_queue_prio"), ("[0-9]+", "a whole number"))
VALUES |= {
    "provision_policy": ("(aggressive|avoid)_provision", "aggressive_provision or avoid_provision"),
    "smp_cluster_dist": ("pack|round_robin|lowest_load", "pack, round_robin or lowest_load"),
    "job_sort_key": (r"(?i)\S+ +(high|low)", "a resource, then HIGH or LOW"),
    "node_sort_key": (r"(?i)\S+ +(high|low)( +(total|assigned|unused))?", "a resource, then HIGH or LOW"),
}
_ALWAYS_PLACED = ["ncpus", "mem", "arch", "host", "vnode"]
_LINE = re.compile(r"\ufeff?\s*(\w+)\s*:[ \t]*")
# The scheduler takes a quoted value whatever follows it.
_VALUE = re.compile(
    r"""(?:"([^"]*)"|'([^']*)'|([^#\r\n]*?))(?:[ \t]+(all|prime|non_prime|none))?(?(3)\s*(?:#.*\s*)?\Z|(?!\w))""", re.I
)


class Setting(NamedTuple):
    value: str
    when: str = "all"

    @classmethod
    def parse(cls, text: str) -> "Setting":
        found = _VALUE.match(text)
        if not found:
            raise ValueError("a setting is one line of text")
        return cls((found[1] or found[2] or found[3] or "").strip(), (found[4] or "all").lower())

    def __str__(self) -> str:
        value = self.value if re.fullmatch(r"[\w.:]+", self.value) else f'"{self.value}"'
        return value if self.when == "all" else f"{value} {self.when}"


def meaning(key: str, settings: list[Setting]) -> list[list[str]]:
    """What is in force in prime time and outside it."""
    periods = []
    for period in ("prime", "non_prime"):
        values = [
            re.sub(r"\s*,\s*", ",", " ".join(each.value.split())) for each in settings if each.when in ("all", period)
        ]
        values = [value.lower() if value.lower() in ("true", "false") else value for value in values]
        periods.append(values if key in REPEATABLE else values[-1:])
    return periods


@dataclass(frozen=True)
class SchedConfig:
    data: bytes

    @cached_property
    def _lines(self) -> list[str]:
        return [line.decode(errors="surrogateescape") for line in self.data.splitlines(keepends=True)]

    @cached_property
    def settings(self) -> dict[str, list[Setting]]:
        found: dict[str, list[Setting]] = {}
        for line in self._lines:
            if head := _LINE.match(line):
                text = line[head.end() :].encode(errors="surrogateescape").decode(errors="replace")
                found.setdefault(head[1], []).append(Setting.parse(text))
        return found

    def placed(self, version: Version) -> list[str]:
        """The resources that the scheduler looks at."""
        lines = self.settings.get("resources", [])[0 if version.unites_resources_lines else -1 :]
        return list(dict.fromkeys(name.strip() for line in lines for name in line.value.split(",") if name.strip()))

    def _positions(self, key: str) -> list[int]:
        return [at for at, line in enumerate(self._lines) if (head := _LINE.match(line)) and head[1] == key]

    def with_settings(self, key: str, settings: list[Setting]) -> "SchedConfig":
        """The key's lines replaced, where the first of them stood."""
        lines, positions = list(self._lines), self._positions(key)
        newline = "\r\n" if b"\r\n" in self.data else "\n"
        for at in positions:
            lines[at] = ""
        if not positions and lines and not lines[-1].endswith("\n"):
            lines[-1] += newline
        # A line that stays keeps its own spelling and comment.
        old = dict(zip(self.settings.get(key, []), (self._lines[at].rstrip("\r\n") for at in positions), strict=True))
        lines.insert(
            positions[0] if positions else len(lines),
            "".join(old.get(each, f"{key}: {each}") + newline for each in settings),
        )
        return _joined(lines)

    def with_placed(self, add: list[str], remove: set[str]) -> "SchedConfig":
        """Only the text of the resources line's value changes."""
        lines, positions = list(self._lines), self._positions("resources")
        if not positions:
            return (
                self.with_settings("resources", [Setting(", ".join(dict.fromkeys(_ALWAYS_PLACED + add)))])
                if add
                else self
            )
        for at in positions:
            head = _LINE.match(lines[at])
            value = _VALUE.match(lines[at], head.end()) if head else None
            assert value
            group = next(number for number in (1, 2, 3) if value[number] is not None)
            names = [name for name in value[group].split(",") if name.strip() not in remove]
            if at == positions[-1] and add:
                names = [name for name in ",".join(names).rstrip(", \t").split(",") if name] + [
                    f" {name}" for name in add
                ]
            if (text := ",".join(names)) != value[group]:
                text = f'"{text.strip()}"' if group == 3 else text.lstrip()
                lines[at] = lines[at][: value.start(group)] + text + lines[at][value.end(group) :]
        return _joined(lines)


def _joined(lines: list[str]) -> SchedConfig:
    return SchedConfig("".join(lines).encode(errors="surrogateescape"))


def lines_of(settings: list[Setting]) -> str | None:
    """A key's settings as one text, as records hold them."""
    return "\n".join(map(str, settings)) or None


def settings_of(lines: str | None) -> list[Setting]:
    return [Setting.parse(line) for line in (lines or "").splitlines()]
