"""Keeps jobs off a node that boots although PBS has not set it aside."""

import pbs

from .boot_files import HELD, write_entry


def is_settled(vnode, boot):
    """Whether PBS shows the truth about a node whose boot has ended."""
    return boot["is_untouched"] or (not boot["cause"] and str(vnode.current_aoe) == boot["mode"])


def hold(vnode):
    """Returns whether that changes it."""
    if vnode.state & (pbs.ND_OFFLINE | pbs.ND_STALE):
        return False
    write_entry({"comment": str(vnode.comment or "")}, HELD, vnode.name)
    vnode.state = pbs.ND_OFFLINE
    return True
