"""What `xeon_phi_mode` is doing to a vnode stands in its comment. Admins see it there, and so does the next run."""

import re
from dataclasses import dataclass

from ..cray.hook_code.comments import FAILED_BY_PBS
from ..state.model import Values, has_state
from ..state.values import as_carriable

_MARK = re.compile(r"xeon_phi_mode: (?:waits for its jobs to end, to boot into (\w+)|boots into (\w+) since @(\d+))")
_EARLIER = " | before: "
_LONGEST_EARLIER = 2000


@dataclass(frozen=True)
class Mark:
    """`since` is when the reboot was ordered, in seconds since 1970; None while the node waits."""

    mode: str
    since: int | None = None

    def __str__(self) -> str:
        if self.since is None:
            return f"xeon_phi_mode: waits for its jobs to end, to boot into {self.mode}"
        return f"xeon_phi_mode: boots into {self.mode} since @{self.since}"


def mark_of(vnode: Values) -> Mark | None:
    """None unless the vnode is offline for that reason."""
    found = _MARK.fullmatch(vnode.get("comment", "").partition(_EARLIER)[0])
    if not found or not has_state(vnode, "offline"):
        return None
    return Mark(found[1] or found[2], int(found[3]) if found[3] else None)


def has_failed(vnode: Values) -> bool:
    return has_state(vnode, "offline") and vnode.get("comment", "").startswith(FAILED_BY_PBS)


def own_comment(vnode: Values) -> str | None:
    """What the vnode had before it was taken, or failed."""
    comment = vnode.get("comment", "")
    if comment.startswith(("xeon_phi_mode: ", *FAILED_BY_PBS)):
        comment = comment.partition(_EARLIER)[2]
    return comment or None


def with_own_comment(text: object, vnode: Values) -> str:
    own = own_comment(vnode)
    return as_carriable(f"{text}{_EARLIER}{own[:_LONGEST_EARLIER]}" if own else str(text)).strip()
