"""The variables do not return a node that `drain` took."""

from ..state.drained import drained
from ..state.model import has_state
from ..want.model import Wanted


def leave_drained_nodes(wanted: Wanted) -> None:
    left = []
    for name, changes in wanted.vnodes.items():
        if "state" not in changes and "comment" not in changes:
            continue
        vnode = wanted.have.vnodes[name]
        if not (mark := drained(vnode)) or not has_state(vnode, "offline"):
            continue
        if changes.get("state") == "offline":
            # Then it is no longer for `resume` to return.
            wanted.vnodes[name] = {"comment": mark.earlier_comment} | changes
        else:
            wanted.vnodes[name] = {key: text for key, text in changes.items() if key not in ("state", "comment")}
            left.append(name)
    wanted.note_vnodes(left, "drained, so their state and comment are left as they are until resume")
