"""Sets values on many vnodes with one save of the database. It acts once, and only for a run that still waits for it."""

import os
import time

import pbs


def is_awaited(ticket):
    try:
        with open(ticket) as file:
            os.kill(int(file.read()), 0)
    except (EnvironmentError, ValueError):
        return False
    return True


def assign(vnode, key, kind, value):
    if key == "state":
        vnode.state = pbs.ND_OFFLINE
    elif key.startswith("resources_available."):
        vnode.resources_available[key.partition(".")[2]] = pbs.size(value) if kind == "size" else value
    else:
        setattr(vnode, key, value)


def main(settings):
    event = pbs.event()
    ticket, used = settings["ticket"], settings["ticket"] + ".used"
    # Every path but the last rejects, since each accept saves all vnodes.
    if os.path.exists(used):
        open(settings["ticket"] + ".over", "w").close()
    if not os.path.exists(ticket):
        event.reject("nothing to do")
    os.rename(ticket, used)
    if time.time() - os.path.getmtime(used) > settings["deadline_seconds"] or not is_awaited(used):
        event.reject("abandoned")
    vnodes = event.vnode_list
    for names, values in settings["writes"]:
        for name in names.split():
            if name in vnodes:
                vnode = vnodes[name]
                for key, kind, value in values:
                    assign(vnode, key, kind, value)
    if not is_awaited(used):
        event.reject("abandoned")
    event.accept()
