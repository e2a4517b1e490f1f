"""What each PBS version can do, and the traps that it has. Nothing else compares version numbers."""

import re
from dataclasses import dataclass


def major_of(version: str) -> int:
    """13 for PBSPro_13.0.406.170812, and 21 for 2021.1.3."""
    number = re.search(r"[0-9]{1,4}", version)
    if not number:
        raise ValueError(f"{version!r} is not a PBS version")
    return int(number[0]) % 2000


@dataclass(frozen=True)
class _Majors:
    """A capability that the versions from `first` up to, but not including, `end` have."""

    first: int = 0
    end: int = 10_000

    def __get__(self, version: "Version", owner: type) -> bool:
        return self.first <= version.major < self.end


@dataclass(frozen=True)
class Version:
    text: str = ""
    major: int = 0

    # Vnodes' offline states and comments, and queues' comments, are not loaded when the server starts.
    forgets_offline = _Majors(first=22)
    # `delete resource` takes vnodes' offline states and comments out of the database, until the vnodes are saved again.
    unsaves_offline = _Majors(end=22)

    @classmethod
    def of(cls, text: str, has_mailer: bool = False) -> "Version":
        """OpenPBS 22.05.11 built from source calls itself 20.0.0. Its server has a `mailer`, which 20 lacks."""
        return cls(text, 22 if text == "20.0.0" and has_mailer else major_of(text))

    def __str__(self) -> str:
        return self.text
