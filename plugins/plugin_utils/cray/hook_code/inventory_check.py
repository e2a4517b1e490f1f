"""Has the MoM read the inventory again when PBS and ALPS disagree on which nids are up, whatever their vntype."""

import os
import signal

import pbs

from ...hooks.hook_code.command import run


def nids_up_in_alps(apstat):
    rows = [line.split() for line in run([apstat, "-nv"], 60).splitlines()]
    return set(int(row[0]) for row in rows if row[2:4] == ["UP", "B"] and row[0].isdigit())


def survey():
    """The login vnodes in service, the nids in service and the nids offline, for each Cray."""
    crays = {}  # type: dict[str, tuple[list[str], set[int], set[int]]]
    for vnode in pbs.server().vnodes():
        resources = vnode.resources_available
        if not resources["PBScrayhost"] or vnode.state & (pbs.ND_DOWN | pbs.ND_STALE | pbs.ND_STATE_UNKNOWN):
            continue
        logins, serving, offline = crays.setdefault(str(resources["PBScrayhost"]), ([], set(), set()))
        if str(resources["PBScraynid"]).isdigit() and "cray_login" not in str(resources["vntype"]):
            (offline if vnode.state & pbs.ND_OFFLINE else serving).add(int(str(resources["PBScraynid"])))
        elif not vnode.state & pbs.ND_OFFLINE:
            logins.append(vnode.name.split(".")[0])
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
