"""Before each job: notes the modes that it needs, and does not let it start on a node that is still booting."""

import re
import time
import traceback

import pbs

from .boot_files import ASKED, ENDED, names_in, read_entry, remove_entry, running_boots, write_entry
from .holding import hold, is_settled


def before_job(job):
    """Returns the reason to reject."""
    parts = re.findall(r"[(+]([^(+:)]+)([^+)]*)", str(job.exec_vnode))
    booting, ended = running_boots(), set(names_in(ENDED))

    def is_unsafe(name):
        boot = None if name in booting else name in ended and read_entry(ENDED, name)
        return name in booting or (boot and not is_settled(pbs.server().vnode(name), boot))

    if (booting or ended) and any(is_unsafe(name) for name, _ in parts):
        # PBS applies this only because the hook rejects. Otherwise the scheduler would offer them to every job.
        for name in filter(is_unsafe, sorted(set(booting) | ended)):
            vnode = pbs.server().vnode(name)
            if vnode and not vnode.state & (pbs.ND_PROV | pbs.ND_WAIT_PROV):
                hold(vnode)
        pbs.server().scheduler_restart_cycle()
        return "one of its nodes is still being rebooted into a Xeon Phi mode"
    # The scheduler gives an aoe only to the vnodes that need a reboot.
    found = [(name, re.search(r":aoe=([^:]+)", resources)) for name, resources in parts]
    wishes = dict((name, mode.group(1)) for name, mode in found if mode)
    for name in ended.intersection(wishes):
        remove_entry(ENDED, name)
    if wishes:
        write_entry(wishes, ASKED, "%017.6f-%s" % (time.time(), job.id))
    return None


def main(settings):
    event, refusal = pbs.event(), None
    try:
        refusal = before_job(event.job)
    except Exception:
        # A fault of ours must not stop every job.
        pbs.logmsg(pbs.LOG_ERROR, " ".join(traceback.format_exc().split()))
    if refusal:
        event.reject(refusal)
