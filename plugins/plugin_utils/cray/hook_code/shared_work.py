"""Takes the reboots one step on. Whichever hook process comes by does that, so the death of one stops nothing."""

import fcntl
import os
import re
import time

import pbs

from ...hooks.hook_code.command import run
from ...hooks.hook_code.durable import make_folder
from ...hooks.hook_code.failure import Failure
from ...hooks.hook_code.pbs_commands import listed_vnodes
from .boot_files import ASKED, ENDED, TOLD, boot_path, names_in, read_entry, remove_entry, write_entry
from .cray_commands import CrayCommands
from .reboots import CLAIMED, Reboots, new_boot


def nid_of(name, nid, own_host, mpp_host):
    """From a vnode's PBScraynid and PBScrayhost, or else from its name. None if it is not certain."""
    if str(nid).isdigit():
        return int(str(nid))
    # The name is <mpp_host>_<nid>[_<segment>], and only mpp_host tells where the nid begins.
    for host in (own_host, mpp_host):
        named = host and re.match(re.escape(str(host)) + r"_(\d+)(_\d)?$", name)
        if named:
            return int(named.group(1))
    # One number is the nid. Of two, the last is a segment only if it is small enough.
    named = re.match(r"[^_]+(_\d*[^\d_][^_]*)*_(\d+)(_[0-3])?$", name)
    return int(named.group(2)) if named else None


def set_aside():
    """The vnodes that PBS has set aside for provisioning, as they are now. A fork's own view stands still."""
    return dict((name, values) for name, values in listed_vnodes() if "provisioning" in values["state"])


class SharedWork(object):
    """Made while the lock is held."""

    def __init__(self, settings):
        self.settings, stored = settings, read_entry("running") or {}
        self.polled = stored.get("polled", 0)
        boots = dict((str(name), boot) for name, boot in stored.get("boots", {}).items())
        self.reboots = Reboots(settings, CrayCommands(settings, run), boots, self.save)

    def save(self):
        """An ended boot is written first, so that a reader who looks at the running ones first never misses it."""
        reboots = self.reboots
        for name, boot in reboots.ended.items():
            write_entry(boot, ENDED, name)
            if boot["cause"]:
                pbs.logmsg(pbs.LOG_ERROR, "%s (nid %s): %s" % (name, boot["nid"], boot["cause"]))
        reboots.ended.clear()
        if reboots.boots:
            write_entry({"polled": self.polled, "boots": reboots.boots}, "running")
        else:
            remove_entry("running")

    def claim(self, name, nid, mode, request):
        for folder in (ENDED, TOLD):
            remove_entry(folder, name)
        self.reboots.boots[name] = dict(new_boot(nid, mode), request=request)

    def claim_what_jobs_asked(self):
        """The latest wish for a vnode counts. A job that did not start after all has none of its vnodes set aside."""
        requests = names_in(ASKED)
        if not requests:
            return
        wishes = {}  # type: dict[str, tuple[str, str]]
        for request in requests:
            wishes.update(
                (str(name), (str(mode), request)) for name, mode in (read_entry(ASKED, request) or {}).items()
            )
        try:
            waiting = set_aside()
        except Failure as failure:
            pbs.logmsg(pbs.LOG_DEBUG, "cannot list the vnodes: %s" % failure)
            return
        for name, (mode, request) in wishes.items():
            values = waiting.get(name)
            nid = values and nid_of(
                name, values.get("PBScraynid"), values.get("PBScrayhost"), self.settings["mpp_host"]
            )
            is_known = name in self.reboots.boots or os.path.exists(boot_path(ENDED, name))
            if values and nid is not None and not is_known:
                self.claim(name, nid, mode, request)
        self.save()
        for request in requests:
            remove_entry(ASKED, request)

    def withdrawn(self, names, own):
        """From its claim on, the guard lets no job on a vnode. So one that is still set aside now is free to reboot."""
        if set(names) <= set([own]):
            return []
        try:
            waiting = set_aside()
        except Failure:
            waiting = {}
        return [name for name in names if name not in waiting and name != own]

    def step(self, own):
        self.claim_what_jobs_asked()
        boots = self.reboots.boots
        if own and own.name not in boots and not own.outcome():
            self.claim(own.name, own.nid, own.mode, own.request)
        if any(boot["stage"] == CLAIMED for boot in boots.values()):
            self.save()
            self.reboots.start(lambda names: self.withdrawn(names, own and own.name))
            self.save()
        if not 0 <= time.time() - self.polled < self.settings["poll_seconds"]:
            self.polled = time.time()
            self.reboots.poll()
            self.save()


def do_shared_work(settings, own=None):
    """Does nothing while another process is at it. `own` is the vnode of the provision hook that calls."""

    make_folder(boot_path())
    with open(boot_path("lock"), "a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except EnvironmentError:
            return
        SharedWork(settings).step(own)
