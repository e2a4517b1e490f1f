"""A MoM's config, read and edited without disturbing its other bytes."""

import re
from dataclasses import dataclass
from functools import cached_property

_LINE = re.compile(r"\s*(\$?\w+)[ \t]*(.*?)\s*\Z", re.S)
_BOOLEANS = dict.fromkeys(("true", "yes", "on", "1"), "true") | dict.fromkeys(("false", "no", "off", "0"), "false")


def meaning(values: list[str]) -> list[str]:
    return [_BOOLEANS.get(value.lower(), " ".join(value.split())) for value in values]


@dataclass(frozen=True)
class MomConfig:
    data: bytes

    @cached_property
    def _lines(self) -> list[tuple[str, str, str]]:
        """Each line with its key and value. A comment has neither."""
        lines = [line.decode(errors="surrogateescape") for line in self.data.splitlines(keepends=True)]
        return [(line, found[1], found[2]) if (found := _LINE.match(line)) else (line, "", "") for line in lines]

    @cached_property
    def settings(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for _, key, value in self._lines:
            if key:
                found.setdefault(key, []).append(value)
        return found

    def with_values(self, key: str, values: list[str]) -> "MomConfig":
        """The key's lines replaced, where the first of them stood."""
        if meaning(values) == meaning(self.settings.get(key, [])):
            return self
        at = next((at for at, (_, each, _) in enumerate(self._lines) if each == key), len(self._lines))
        before = "".join(line for line, _, _ in self._lines[:at])
        before += "\n" if before and not before.endswith("\n") else ""
        after = "".join(line for line, each, _ in self._lines[at:] if each != key)
        return MomConfig(
            (before + "".join(f"{key} {value}\n" for value in values) + after).encode(errors="surrogateescape")
        )
