"""Has the MoM read the inventory again when PBS and ALPS disagree on which nids are up, whatever their vntype."""

import os
import signal

import pbs

from ...hooks.hook_code.command import run
from ...hooks.hook_code.pbs_commands import listed_vnodes


def nids_up_in_alps(apstat):
    rows = [line.split() for line in run([apstat, "-nv"], 60).splitlines()]
    return set(int(row[0]) for row in rows if row[2:4] == ["UP", "B"] and row[0].isdigit())


def survey():
    """The login vnodes in service, the nids in service and the nids offline, for each Cray."""
    crays = {}  # type: dict[str, tuple[list[str], set[int], set[int]]]
    for name, vnode in listed_vnodes():
        states = set(vnode["state"].split(","))
        if "PBScrayhost" not in vnode or states & set(["down", "Stale", "state-unknown"]):
            continue
        logins, serving, offline = crays.setdefault(vnode["PBScrayhost"], ([], set(), set()))
        if vnode.get("PBScraynid", "").isdigit() and "cray_login" not in vnode.get("vntype", ""):
            (offline if "offline" in states else serving).add(int(vnode["PBScraynid"]))
        elif "offline" not in states:
            logins.append(name.split(".")[0])
    return crays.values()


def main(settings):
    if not os.path.exists(settings["apstat"]):
        return
    for logins, serving, offline in survey():
        # One login node checks for each Cray.
        if logins[:1] == [pbs.get_local_nodename().split(".")[0]]:
            differing = (nids_up_in_alps(settings["apstat"]) ^ serving) - offline
            if differing:
                pbs.logmsg(
                    pbs.LOG_WARNING,
                    "PBS and ALPS disagree on nids %s; reading the inventory again" % sorted(differing)[:20],
                )
                conf = pbs.get_pbs_conf()
                with open(os.path.join(conf.get("PBS_MOM_HOME") or conf["PBS_HOME"], "mom_priv", "mom.lock")) as lock:
                    os.kill(int(lock.readline()), signal.SIGHUP)
