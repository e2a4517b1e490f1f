"""Takes over the rebooting nodes that PBS has let go of, as when their job was deleted or the server restarted.

They are offline while they boot, and then get their true current_aoe, or the cause of their failure as their comment.
"""

import os

import pbs

from ...hooks.hook_code.pbs_commands import listed_vnodes, run_pbs, start_a_cycle
from ...hooks.hook_code.periodic import run_tick
from .boot_files import ASKED, ENDED, HELD, TOLD, boot_path, names_in, read_entry, remove_entry, running_boots
from .comments import FAILED_BY_PBS, failure_comment
from .holding import hold, is_settled
from .shared_work import do_shared_work

# From OpenPBS 22 each of these saves every vnode, so a large number is spread over several periods.
MOST_REQUESTS = 20


class Aftercare(object):
    """`vnodes` are as they were when this process was forked, and `states` as they are now."""

    def __init__(self, vnodes):
        self.vnodes, self.has_changes, self.requests = vnodes, False, 0
        self.booting = running_boots()
        self.ended, self.told = [
            dict((name, read_entry(each, name)) for name in names_in(each)) for each in (ENDED, TOLD)
        ]
        self.held = dict((name, read_entry(HELD, name)) for name in names_in(HELD))
        # Read last. No job can take a vnode with a boot, so one that PBS has let go of by now stays so.
        self.states = dict((name, values["state"]) for name, values in listed_vnodes())

    def run(self):
        has_returned_nodes = False
        for name in sorted(set(self.booting) | set(self.ended) | set(self.told) | set(self.held)):
            if name not in self.states:
                is_over = name not in self.booting
            else:
                is_over = self.is_ours_to_change(name) and self.look_after(name, self.vnodes[name])
            if is_over:
                has_returned_nodes |= name in self.held or name in self.ended
                for folder in (ENDED, TOLD, HELD):
                    remove_entry(folder, name)
        if has_returned_nodes:
            start_a_cycle()

    def is_ours_to_change(self, name):
        if name not in self.vnodes or "provisioning" in self.states[name]:
            return False
        return not self.vnodes[name].state & (pbs.ND_PROV | pbs.ND_WAIT_PROV)

    def look_after(self, name, vnode):
        """Returns whether nothing is left to do for it."""
        if name in self.booting:
            self.has_changes |= hold(vnode)
            return False
        boot = self.ended.get(name) or self.told.get(name)
        is_failed_by_pbs = vnode.state & pbs.ND_OFFLINE and str(vnode.comment) in FAILED_BY_PBS
        if not boot or (boot["is_untouched"] and not is_failed_by_pbs):
            return self.release(vnode)
        if boot["cause"]:
            # Once PBS has been told, an admin may have dealt with it.
            return (name not in self.ended and not is_failed_by_pbs) or self.record_failure(vnode, boot)
        if is_failed_by_pbs:
            # Its hook died, or the server did. It is down too, which only qmgr's `state = free` clears safely.
            if self.ask("set node %s current_aoe = %s, state = free" % (name, boot["mode"])):
                self.ask("unset node %s comment" % name, must=True)
            return False
        if name in self.ended and not is_settled(vnode, boot):
            vnode.current_aoe, self.has_changes = str(boot["mode"]), True
            self.release(vnode)
            return False
        return self.release(vnode)

    def release(self, vnode):
        """An admin who has given it a comment meanwhile wants it offline."""
        held = self.held.get(vnode.name)
        if not held or not vnode.state & pbs.ND_OFFLINE or held["comment"] != str(vnode.comment or ""):
            return True
        # A hook cannot change the state of a stale vnode. The MoM's next inventory ends that.
        if not vnode.state & pbs.ND_STALE:
            vnode.state, self.has_changes = pbs.ND_FREE, True
        return False

    def record_failure(self, vnode, boot):
        comment, name = failure_comment(boot["cause"]), vnode.name
        if str(vnode.comment) == comment and vnode.state & pbs.ND_OFFLINE:
            return True
        # Up to OpenPBS 20, a state or comment from a hook may not outlast a restart.
        change = "comment = '%s'" % comment + ("" if vnode.state & pbs.ND_OFFLINE else ", state += offline")
        remove_entry(HELD, name)
        if self.ask("set node %s %s" % (name, change)) and vnode.current_aoe and not boot["is_untouched"]:
            self.ask("unset node %s current_aoe" % name, must=True)
        return False

    def ask(self, request, must=False):
        """Returns whether its turn has come."""
        self.requests += 1
        if must or self.requests <= MOST_REQUESTS:
            run_pbs("qmgr", "-c", request)
        return must or self.requests <= MOST_REQUESTS


def tick(settings, event):
    if not (os.path.exists(boot_path("running")) or any(map(names_in, (ASKED, ENDED, TOLD, HELD)))):
        return False
    do_shared_work(settings)
    aftercare = Aftercare(event.vnode_list)
    aftercare.run()
    return aftercare.has_changes


def main(settings):
    run_tick(tick, settings)
