"""Reboots a Xeon Phi node into the mode that a job asks for, and accepts only once the node runs that mode."""

import json
import re
import time

import pbs

from ...hooks.hook_code.command import Failure, run
from ...hooks.hook_code.resource_values import value_of
from ...restart_guard.hook_code.record import note_failed_provision

FAILED = 211  # PBS takes 0, 1 and 256 for success, even from reject()
READY = 1  # the job may start now, without waiting for the MoM's next inventory
MCDRAM = {"0": "flat", "25": "split", "50": "equal", "100": "cache"}
NUMA = ("a2a", "snc2", "snc4", "hemi", "quad")
TRIES = 5
LONGEST_CALL = 120
LONGEST_SHUTDOWN = 600


class Provisioning(object):
    def __init__(self, settings, vnode):
        self.settings, self.vnode = settings, vnode
        self.nid = -1
        self.step = "checking the request"
        self.deadline = time.time() + settings["timeout_seconds"]

    def boot_into(self, aoe):
        numa, _, percent = aoe.partition("_")
        if numa not in NUMA or percent not in MCDRAM:
            raise Failure("aoe %r is not a Xeon Phi mode" % aoe)
        self.nid = self.find_nid()
        self.check_supports("numa", [numa])
        self.check_supports("mcdram", [percent, MCDRAM[percent]])
        self.runs(numa, percent)  # a node whose mode cannot be read is not worth rebooting
        self.capmc("set_numa_cfg", "--mode", numa)
        self.capmc("set_mcdram_cfg", "--mode", MCDRAM[percent])
        self.capmc("node_reinit")
        self.wait_until_down()
        self.wait_until_ready()
        # The service database can lag behind the boot.
        for _ in range(TRIES):
            if self.runs(numa, percent):
                return
            self.pause()
        raise Failure("the node came back in another mode than %s" % aoe)

    def find_nid(self):
        vnode = pbs.server().vnode(self.vnode)
        nid, own_host = [vnode and value_of(vnode.resources_available, name) for name in ("PBScraynid", "PBScrayhost")]
        if str(nid).isdigit():
            return int(str(nid))
        # The name is <mpp_host>_<nid>[_<segment>], and only mpp_host tells where the nid begins.
        for host in (own_host, self.settings["mpp_host"]):
            named = host and re.match(re.escape(str(host)) + r"_(\d+)(_\d)?$", self.vnode)
            if named:
                return int(named.group(1))
        # One number is the nid. Of two, the last is a segment only if it is small enough.
        named = re.match(r"[^_]+(_\d*[^\d_][^_]*)*_(\d+)(_[0-3])?$", self.vnode)
        if not named:
            raise Failure("the vnode has no PBScraynid, and its name gives no certain nid")
        return int(named.group(2))

    def check_supports(self, subject, words):
        rows = self.own_rows(self.capmc("get_%s_capabilities" % subject))
        if not rows:
            raise Failure("the node is not a Xeon Phi")
        if not set(words) & set(str(rows[0].get(subject + "_cfg")).split(",")):
            raise Failure("the node does not support %s" % words[-1])

    def own_rows(self, reply):
        return [row for row in reply.get("nids") or [] if int(row["nid"]) == self.nid]

    def pause(self):
        time.sleep(max(0, min(self.settings["poll_seconds"], self.deadline - time.time())))

    def call(self, step, arguments, understand):
        """Reads are retried whatever went wrong; writes only when capmc names a passing cause."""
        self.step = step
        is_write = arguments[1].startswith("set_") or arguments[1] == "node_reinit"
        for tries_left in reversed(range(TRIES)):
            try:
                return understand(run(arguments, max(2, min(LONGEST_CALL, self.deadline - time.time()))))
            except Failure as failure:
                passing = "Could not lookup" in str(failure) or "Internal server error" in str(failure)
                if not tries_left or time.time() >= self.deadline or (is_write and not passing):
                    raise
                pbs.logmsg(pbs.LOG_DEBUG, "%s: %s: %s; trying again" % (self.vnode, step, failure))
            self.pause()
        return None

    def capmc(self, command, *options):
        arguments = [self.settings["capmc"], command, "--nids", "%d" % self.nid] + list(options)
        return self.call("capmc " + command, arguments, self.checked_reply)

    def checked_reply(self, text):
        try:
            reply = json.loads(text)
            rows = [{"e": reply["e"], "err_msg": reply.get("err_msg")}] + self.own_rows(reply)
        except (ValueError, TypeError, KeyError):
            raise Failure("its output is not the JSON expected: %r" % text[:200])
        for row in rows:
            if str(row.get("e", 0)) != "0":
                raise Failure("e=%s %s" % (json.dumps(row["e"]), json.dumps(row.get("err_msg"))))
        return reply

    def runs(self, numa, percent):
        """capmc only shows the mode that is staged for the next boot, so this asks cnselect."""
        for question in ("numa_cfg.eq." + numa, "hbmcachepct.eq." + percent):
            if not self.call(
                "reading the running mode with cnselect", [self.settings["cnselect"], "-e", question], self.is_listed
            ):
                return False
        return True

    def is_listed(self, text):
        text = "".join(text.split())
        if text in ("", "-1"):
            return False
        if not re.match(r"\d+(-\d+)?(,\d+(-\d+)?)*$", text):
            raise Failure("its output is not a list of nids: %r" % text[:200])
        return any(int(span.split("-")[0]) <= self.nid <= int(span.split("-")[-1]) for span in text.split(","))

    def state(self):
        """None when capmc does not mention the node, which proves nothing."""
        for state, nids in self.capmc("node_status").items():
            if state != "nids" and isinstance(nids, list) and str(self.nid) in [str(nid) for nid in nids]:
                return str(state)
        return None

    def wait_until_down(self):
        limit = min(self.deadline, time.time() + LONGEST_SHUTDOWN)
        while self.state() in ("ready", None):
            if time.time() >= limit:
                self.step = "waiting for the reboot to begin"
                raise Failure("the node never went down")
            self.pause()

    def wait_until_ready(self):
        stopped = 0
        while True:
            state = self.state()
            self.step = "waiting for the node to return"
            if state == "ready":
                return
            # A node may pass through halt on its way down.
            stopped = stopped + 1 if state in ("halt", "disabled") else 0
            if stopped > 60 or (stopped and time.time() >= self.deadline):
                raise Failure("the node ended in state %s" % state)
            if time.time() >= self.deadline:
                raise Failure(
                    "the node never returned; after %d s its state is %s" % (self.settings["timeout_seconds"], state)
                )
            self.pause()


def main(settings):
    event = pbs.event()
    provisioning = None
    try:
        provisioning = Provisioning(settings, str(event.vnode))
        provisioning.boot_into(str(event.aoe))
    except (Exception, KeyboardInterrupt) as error:  # PBS delivers the hook's alarm as KeyboardInterrupt
        cause = str(error) if isinstance(error, Failure) else repr(error)
        nid, step = (provisioning.nid, provisioning.step) if provisioning else (None, "starting")
        message = "%s%s: %s: %s" % (event.vnode, "" if nid is None else " (nid %d)" % nid, step, cause)
        try:
            pbs.logmsg(pbs.LOG_ERROR, message)
            note_failed_provision(str(event.vnode))
        finally:
            event.reject(message, FAILED)
    else:
        event.accept(READY)
