"""The only safe ways out of a periodic server hook.

It runs in a fork of the server, which shares the server's connection to the database. From OpenPBS 22, reject() saves
every vnode over that connection, and that can hang or stop the server. After accept() the server itself saves them.
"""

import os
import traceback

import pbs


def run_tick(tick, settings):
    """`tick` returns True if it gave vnodes values that the server is to save."""
    event = pbs.event()
    # Under any other event this process is the server, which must not exit.
    if event.type != pbs.PERIODIC:
        return
    saves = False
    try:
        saves = tick(settings, event)
    except Exception:
        pbs.logmsg(pbs.LOG_ERROR, " ".join(traceback.format_exc().split()))
    finally:
        # This covers the alarm too. The server takes status 0 to mean that there is nothing to read or save.
        if not saves:
            os._exit(0)
    event.accept()
