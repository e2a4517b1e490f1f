"""The marks that tie a job to a fabric or leave it free, and who may move it."""

import pwd

from ....request.access import is_listed_as
from ....request.text import is_true

# Job-wide resources. The last is put before a fabric's name.
ANY_FABRIC, NEXT_SELECT, MAY_USE = "any_fabric", "next_select", "may_use_"
# These are never unset. PBS would no longer show them on the job, but still refuse to delete the resource.
DONE = "done"


def pin(choice, name):
    request, marks = choice.request, choice.pin_of(name)
    for index in choice.compute:
        for mark, text in marks:
            if mark not in request.values(index):
                request.put(index, mark, text)


def unpin(order, request):
    """Returns the fabric that it was pinned to. A fabric that the job declines stays declined."""
    pinned = None
    for index in request.indexes():
        for name in order:
            if is_true(request.values(index).get(name)):
                pinned = name
                request.drop(index, name)
    return pinned


def barred_by_marks(order, resources):
    return [name for name in order if resources.get(MAY_USE + name) == "no"]


def next_select_of(resources):
    """The select that the job is to get once it has been moved, or None."""
    return None if resources.get(NEXT_SELECT) == DONE else resources.get(NEXT_SELECT)


def owners_account(owner, server):
    """The account with which PBS would hold a qmove from the server's host to the queue's rules, or None."""
    is_at_home = (owner.host or "").lower() == server.get("server_host", "").lower()
    if is_listed_as("managers", owner, server) or not (is_at_home or is_true(server.get("flatuid"))):
        return None
    try:
        return pwd.getpwnam(owner.name)
    except KeyError:
        return None
