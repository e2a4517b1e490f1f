"""Sets values on many vnodes with one save of the database. It acts once, and only for a run that still waits for it."""

import fcntl
import os
import time

import pbs

from ...hooks.hook_code.pbs_commands import in_pbs_home, run_pbs
from ...hooks.hook_code.periodic import run_tick


def is_running(path):
    """Whether the process whose id is in this file exists."""
    try:
        with open(path) as file:
            os.kill(int(file.read()), 0)
    except (EnvironmentError, ValueError):
        return False
    return True


def is_older_than_ticket(ticket):
    """A fork reads the hook's file late. One that an earlier hook of this name started runs this code, and PBS drops its results."""
    with open("/proc/self/stat") as file:
        started = float(file.read().rpartition(")")[2].split()[19]) / os.sysconf("SC_CLK_TCK")
    with open(ticket + ".uptime") as file:
        return started <= float(file.read().split()[0])


def assign(vnode, key, kind, value):
    if key == "state":
        vnode.state = pbs.ND_OFFLINE if value == "offline" else pbs.ND_FREE
    elif key.startswith("resources_available."):
        vnode.resources_available[key.partition(".")[2]] = pbs.size(value) if kind == "size" else value
    else:
        setattr(vnode, key, value)


def delete_self_if_abandoned(settings):
    """Each tick costs a fork and a copy of every vnode. A run holds the lock for as long as it writes."""
    body = in_pbs_home("server_priv", "hooks", settings["name"] + ".PY")
    if time.time() - os.path.getmtime(body) < settings["deadline_seconds"] or is_running(settings["ticket"] + ".used"):
        return
    with open(in_pbs_home("hpcops", "lock"), "a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except EnvironmentError:
            return
        run_pbs("qmgr", "-c", "delete hook " + settings["name"])


def write_once(settings, event):
    ticket, used = settings["ticket"], settings["ticket"] + ".used"
    worker = ticket + ".worker"
    if os.path.exists(worker) and not is_running(worker):
        open(ticket + ".over", "w").close()
    if not os.path.exists(ticket):
        delete_self_if_abandoned(settings)
        return False
    if is_older_than_ticket(ticket):
        return False
    os.rename(ticket, used)
    with open(worker + ".new", "w") as file:
        file.write(str(os.getpid()))
    os.rename(worker + ".new", worker)
    if time.time() - os.path.getmtime(used) > settings["deadline_seconds"] or not is_running(used):
        return False
    vnodes = event.vnode_list
    for names, values in settings["writes"]:
        for name in names.split():
            if name in vnodes:
                vnode = vnodes[name]
                for key, kind, value in values:
                    assign(vnode, key, kind, value)
    return is_running(used)


def main(settings):
    run_tick(write_once, settings)
