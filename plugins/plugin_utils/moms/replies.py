"""What the server's modules make of the results of pbs_mom_info, by host."""

from typing import Any

from ..ranges import fold_names
from .mom import Mom

Replies = dict[str, dict[str, Any]]


def moms_in(replies: Replies) -> dict[str, Mom]:
    return {host: Mom.from_result(reply) for host, reply in replies.items() if "files" in reply}


def saved_moms(replies: Replies) -> Replies:
    return {host: mom.as_result() for host, mom in moms_in(replies).items()}


def unread(replies: Replies) -> dict[str, list[str]]:
    """The hosts, by why they could not be read."""
    found: dict[str, list[str]] = {}
    for host, reply in replies.items():
        if "files" not in reply and reply.get("msg"):
            reason = "the host cannot be reached" if reply.get("unreachable") else str(reply["msg"]).rstrip(".")
            found.setdefault(reason, []).append(host)
    return found


def notes_on_unread(replies: Replies) -> list[str]:
    return [f"The MoMs of {fold_names(hosts)} are left out: {reason}" for reason, hosts in unread(replies).items()]
