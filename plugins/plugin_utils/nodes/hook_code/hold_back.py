"""Starts no job on a new node's vnodes until a run of the collection has seen them and given them their values.

They appear when the node's MoM first reports, which may be long after the run that created the node.
"""

import traceback

import pbs

from ...hooks.hook_code.durable import write_durably
from ...hooks.hook_code.pbs_commands import in_pbs_home
from ...request.names import vnodes_in


def hold_back(settings, job):
    """Returns whether the job must wait."""
    moms = set(settings["nodes"].values())
    # A node's own vnode was created with its values, unless those depend on what its MoM reports.
    ready = set() if settings["needs_report"] else set(settings["nodes"])

    def is_new(vnode):
        return vnode and vnode.name not in ready and str(vnode.Mom).partition(".")[0].lower() in moms

    if not any(is_new(pbs.server().vnode(name)) for name in set(vnodes_in(str(job.exec_vnode))) - ready):
        return False
    # PBS applies this only because the hook rejects. Otherwise the scheduler would offer them to every job.
    for vnode in filter(is_new, pbs.server().vnodes()):
        if not vnode.state & (pbs.ND_OFFLINE | pbs.ND_STALE | pbs.ND_DOWN):
            write_durably(in_pbs_home("hpcops", "held-" + vnode.name), "", syncs=False)
            vnode.state = pbs.ND_OFFLINE
    pbs.server().scheduler_restart_cycle()
    return True


def main(settings):
    event, must_wait = pbs.event(), False
    try:
        must_wait = hold_back(settings, event.job)
    except Exception:
        # A fault of ours must not stop every job.
        pbs.logmsg(pbs.LOG_ERROR, " ".join(traceback.format_exc().split()))
    if must_wait:
        event.reject("one of its nodes is new, and gets its values at the next run of hpcops.pbs.site")
