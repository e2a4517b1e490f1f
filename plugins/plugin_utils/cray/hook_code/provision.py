"""Accepts a Xeon Phi vnode only once its node has been rebooted and runs the mode that a job asks for.

PBS runs this for one vnode, and for only a few at a time. The first run reboots all of the job's nodes, which the
guard has noted; the later ones find their nodes ready.
"""

import os
import time

import pbs

from ...hooks.hook_code.failure import Failure
from ...hooks.hook_code.resource_values import value_of
from ...restart_guard.hook_code.record import note_failed_provision
from .boot_files import ENDED, TOLD, names_in, read_entry, remove_entry, running_boots, write_entry
from .comments import failure_comment
from .shared_work import do_shared_work, nid_of

FAILED = 211  # PBS takes 0, 1 and 256 for success, even from reject()
READY = 1  # the job may start now, without waiting for the MoM's next inventory
LOOK_SECONDS = 0.2
# How long a failed vnode waits for PBS to take in one more of the job's other vnodes.
PATIENCE_SECONDS = 5
# The hook's alarm is a minute after timeout_seconds.
MARGIN_SECONDS = 45


class OwnVnode(object):
    def __init__(self, settings, name, mode):
        self.settings, self.name, self.mode = settings, name, mode
        self.request = "own-%d-%f" % (os.getpid(), time.time())
        self.deadline = time.time() + settings["timeout_seconds"] + MARGIN_SECONDS
        vnode = pbs.server().vnode(name)
        nid, host = [vnode and value_of(vnode.resources_available, each) for each in ("PBScraynid", "PBScrayhost")]
        self.nid = nid_of(name, nid, host, settings["mpp_host"])

    def outcome(self):
        """How its boot ended. One that was for another hook alone, or is old, says nothing of the node today."""
        boot = read_entry(ENDED, self.name)
        if not boot or boot["request"] == self.request:
            return boot
        is_old = time.time() - boot["since"] > 2 * self.settings["timeout_seconds"]
        return None if is_old or boot["mode"] != self.mode or boot["request"].startswith("own-") else boot

    def wait_until(self, condition):
        """Takes its share of the work meanwhile. None at the time limit."""
        next_turn = 0.0
        while not condition():
            if time.time() >= self.deadline:
                return None
            if time.time() >= next_turn:
                do_shared_work(self.settings, self)
                next_turn = time.time() + self.settings["poll_seconds"]
            else:
                time.sleep(min(LOOK_SECONDS, self.settings["poll_seconds"]))
        return condition()

    def let_the_others_go_first(self, request):
        """When a vnode fails, PBS forgets those of the job that have not had their turn."""

        def count_ready():
            boots = [read_entry(ENDED, name) for name in names_in(ENDED)]
            return len([boot for boot in boots if boot and boot["request"] == request and not boot["cause"]])

        self.wait_until(lambda: not any(boot["request"] == request for boot in running_boots().values()))
        ready, limit = count_ready(), time.time() + PATIENCE_SECONDS
        # If failed vnodes have all the turns, nothing moves. The aftercare hook then records the others.
        while ready and time.time() < min(limit, self.deadline):
            time.sleep(1)
            fewer = count_ready()
            limit = time.time() + PATIENCE_SECONDS if fewer < ready else limit
            ready = fewer

    def provision(self):
        """Returns the cause if it failed."""
        if self.nid is None:
            return "checking the request: the vnode has no PBScraynid, and its name gives no certain nid"
        boot = self.wait_until(self.outcome)
        if not boot:
            return "waiting for the reboot: it has not ended within the time limit"
        if boot["cause"]:
            self.let_the_others_go_first(boot["request"])
        write_entry(boot, TOLD, self.name)
        remove_entry(ENDED, self.name)
        return boot["cause"]


def main(settings):
    event, own = pbs.event(), None
    name = str(event.vnode)
    try:
        own = OwnVnode(settings, name, str(event.aoe))
        cause = own.provision()
    except (Exception, KeyboardInterrupt) as error:  # PBS delivers the hook's alarm as KeyboardInterrupt
        cause = str(error) if isinstance(error, Failure) else repr(error)
    if not cause:
        event.accept(READY)
    message = "%s%s: %s" % (name, " (nid %d)" % own.nid if own and own.nid is not None else "", str(cause))
    try:
        note_failed_provision(name, failure_comment(cause))
    finally:
        event.reject(message, FAILED)
