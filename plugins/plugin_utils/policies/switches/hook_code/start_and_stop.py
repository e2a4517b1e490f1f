"""Runs a job switch's start command before a job begins on this host, and its stop command once no job here needs it."""

import fcntl
import json
import os
import re
import time

import pbs

from ....hooks.hook_code.command import run
from ....hooks.hook_code.failure import Failure
from ....hooks.hook_code.pbs_commands import listed_vnodes, run_pbs
from ....hooks.hook_code.resource_values import FAILED_STOP, value_of
from .permission import is_switched_on, switch_problem
from .relay import relayed_text, unpacked

# A job that is just beginning may not be in the MoM's list yet.
GRACE_SECONDS = 120


class Holders(object):
    """Which jobs on this host hold which switches, kept on disk since each event is a process of its own."""

    def __init__(self):
        conf = pbs.get_pbs_conf()
        # Login nodes may share one PBS_HOME.
        self.path = os.path.join(
            conf.get("PBS_MOM_HOME") or conf["PBS_HOME"], "mom_priv", "hpcops_switches." + pbs.get_local_nodename()
        )
        self.lock = open(self.path + ".lock", "a")
        fcntl.flock(self.lock, fcntl.LOCK_EX)
        self.rows = []
        if os.path.exists(self.path):
            with open(self.path) as file:
                self.rows = json.load(file)

    def keep(self, rows):
        self.rows = rows
        with open(self.path + ".new", "w") as file:
            json.dump(rows, file)
        os.rename(self.path + ".new", self.path)


def run_switch(row, action):
    """The job's value is an argument and a variable, never part of a shell's code."""
    environment = dict(
        os.environ, PBS_JOBID=str(row["job"]), PBS_SWITCH=str(row["name"]), PBS_SWITCH_VALUE=str(row["value"])
    )
    arguments = row["switch"][action] + ([row["value"]] if row["switch"]["type"] == "string" else [])
    run([str(argument) for argument in arguments], row["switch"]["timeout_seconds"], environment)


def vnodes_of_this_host(event):
    """The event has only the vnodes on which the job has a chunk. On a Cray, the compute nodes are other hosts."""
    local = pbs.get_local_nodename()
    names = [name for name in event.vnode_list.keys() if name.startswith(local + "[")]
    try:
        # After a server restart, a stale Cray vnode shows its MoM's host.
        hosts = dict((name, vnode.get("host")) for name, vnode in listed_vnodes() if "Stale" not in vnode["state"])
    except Failure as failure:
        pbs.logmsg(pbs.LOG_ERROR, "cannot ask the server for this host's vnodes: %s" % failure)
        return [local] + names
    host = hosts.get(local, local.partition(".")[0])
    return sorted(set([local] + names + [name for name in hosts if hosts[name] == host]))


def take_offline(settings, event, message):
    names = vnodes_of_this_host(event)
    if not settings["stamps"]:
        # Up to PBS 18 a state that a MoM's hook sets is lost at a server restart. qmgr's lasts, if this host may use it.
        try:
            run_pbs("qmgr", "-c", 'set node %s state += offline, comment = "%s"' % (",".join(names), message))
        except Failure as failure:
            pbs.logmsg(pbs.LOG_DEBUG, "qmgr cannot take this host offline, so the hook does: %s" % failure)
    for name in names:
        if name not in event.vnode_list.keys():
            event.vnode_list[name] = pbs.vnode(name)
        vnode = event.vnode_list[name]
        vnode.state, vnode.comment = pbs.ND_OFFLINE, message
        if settings["stamps"]:
            vnode.resources_available[FAILED_STOP] = message


def release(settings, event, holders, leaving):
    for row in leaving:
        rest = [other for other in holders.rows if other is not row]
        try:
            if not any((other["name"], other["value"]) == (row["name"], row["value"]) for other in rest):
                run_switch(row, "stop")
        except Exception as failure:
            message = "job switch %s did not stop after job %s: %s" % (str(row["name"]), str(row["job"]), failure)
            pbs.logmsg(pbs.LOG_ERROR, message)
            take_offline(settings, event, re.sub(r"""[^ -~]|["',\\]""", " ", message).strip())
        holders.keep(rest)


def begin(settings, event):
    job, holders = event.job, None
    relayed = unpacked(relayed_text(job)) if settings["relayed"] else {}
    for name, switch in sorted(settings["switches"].items()):
        asked = relayed.get(name) if name in settings["relayed"] else value_of(job.Resource_List, name)
        if not is_switched_on(switch, asked):
            continue
        value = str(asked) if switch["type"] == "string" else "True"
        holders = holders or Holders()
        try:
            problem = switch_problem(name, switch, str(job.euser), value)
            if problem:
                raise Failure(problem)
            row = {"job": job.id, "name": name, "value": value, "switch": switch, "since": time.time()}
            holders.keep(holders.rows + [row])
            run_switch(row, "start")
        except Failure as failure:
            release(settings, event, holders, [each for each in holders.rows if each["job"] == job.id])
            event.reject("job switch %s did not start: %s" % (name, failure))


def main(settings):
    event = pbs.event()
    if event.type == pbs.EXECJOB_BEGIN:
        return begin(settings, event)
    holders = Holders()
    if event.type == pbs.EXECHOST_PERIODIC:
        # These jobs ended without an event, as when the MoM died.
        gone = [row for row in holders.rows if str(row["job"]) not in event.job_list.keys()]
        return release(settings, event, holders, [row for row in gone if time.time() - row["since"] > GRACE_SECONDS])
    return release(settings, event, holders, [row for row in holders.rows if row["job"] == event.job.id])
