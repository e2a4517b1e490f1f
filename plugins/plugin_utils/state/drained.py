"""That `drain` took a vnode stands in its comment, so admins see it, and `resume` works from any controller."""

import re
from dataclasses import dataclass

from .model import Values

_EARLIER = " | before: "
_MARK = re.compile(r"drained by (\S+) on ([0-9-]+ [0-9:]+): (.*?)(?: \| before: (.*))?", re.S)


@dataclass(frozen=True)
class Drained:
    who: str
    when: str
    reason: str
    earlier_comment: str | None

    def __str__(self) -> str:
        earlier = _EARLIER + self.earlier_comment if self.earlier_comment else ""
        return f"drained by {self.who} on {self.when}: {self.reason}{earlier}"


def drained(vnode: Values) -> Drained | None:
    found = _MARK.fullmatch(vnode.get("comment", ""))
    return Drained(found[1], found[2], found[3], found[4]) if found else None


def as_before_drain(values: Values) -> Values:
    if not (mark := drained(values)):
        return values
    kept = {key: text for key, text in values.items() if key not in ("state", "comment")}
    return kept | ({"comment": mark.earlier_comment} if mark.earlier_comment else {})
