"""Keeps vnodes offline, and keeps vnodes' and queues' comments, on a server that forgets them when it starts.

- management: notes what qmgr and pbsnodes change. A request to this hook itself has it look at every vnode.
- runjob: no job starts until the vnodes that were offline are so again. This event can set only their state.
- periodic: puts back the rest, and makes that request when the record is behind, since a fork must not write it.

The event modifyvnode would be simpler, but it makes each job start and MoM inventory ten times slower.
"""

import re
import traceback

import pbs

from ...hooks.hook_code.pbs_commands import run_pbs
from ...hooks.hook_code.periodic import run_tick
from ...hooks.hook_code.resource_values import FAILED_STOP, value_of
from .record import Record, is_held_while_it_boots, recorded_offline

# Each try saves every vnode, so one that PBS keeps refusing is given up.
MOST_TRIES = 3
UNAUTHORIZED = 15007


def shown_on(vnode):
    comment = vnode.comment or None
    # PBS writes this comment itself, and takes it away again.
    is_offline = bool(vnode.state & pbs.ND_OFFLINE) and not is_held_while_it_boots(vnode.name)
    return [is_offline, None if comment and comment.startswith("node down") else comment]


def note_failed_stop(record, vnode):
    """A MoM's hook cannot reach the record, so it leaves its message in a resource, which does outlast a restart."""
    stamp = value_of(vnode.resources_available, FAILED_STOP)
    if not stamp:
        record.stamps.pop(vnode.name, None)
    elif record.stamps.get(vnode.name) != str(stamp):
        record.stamps[vnode.name] = str(stamp)
        record.owe_offline(vnode.name, str(stamp))


def look_at(record, vnode, decided=()):
    """Brings the record up to date, and returns what the vnode lacks. `decided` is what a request has just set."""
    note_failed_stop(record, vnode)
    offline, comment = shown = shown_on(vnode)
    if vnode.name in record.owed:
        was_offline, old_comment = record.vnodes[vnode.name]
        offline = offline or (was_offline and "state" not in decided)
        comment = comment or (None if "comment" in decided else old_comment)
    record.vnodes[vnode.name] = [offline, comment]
    if not offline and not comment:
        record.forget(vnode.name)
    elif [offline, comment] == shown:
        record.owed.pop(vnode.name, None)
    lacking = {"state": offline != shown[0], "comment": comment != shown[1]}
    # PBS refuses to change the state of these.
    if vnode.state & (pbs.ND_STALE | pbs.ND_PROV):
        return []
    return [key for key in lacking if lacking[key]]


def look_at_queues(record, decided=None):
    shown = dict((queue.name, queue.comment) for queue in pbs.server().queues())
    record.owed_queues = [name for name in record.owed_queues if name in shown and name != decided and not shown[name]]
    shown.update((name, record.queues[name]) for name in record.owed_queues)
    record.queues = dict((name, comment) for name, comment in shown.items() if comment)


def survey(record):
    """Each vnode that lacks something, with what it lacks."""
    found = [(vnode, look_at(record, vnode)) for vnode in pbs.server().vnodes()]
    record.stamps = dict((vnode.name, record.stamps[vnode.name]) for vnode, _ in found if vnode.name in record.stamps)
    look_at_queues(record)
    record.is_surveyed = True
    return [(vnode, lacking) for vnode, lacking in found if lacking]


def vnodes_of(request):
    if request.objtype == pbs.MGR_OBJ_NODE and request.objname[:1] not in ("", "@"):
        return [vnode for vnode in [pbs.server().vnode(request.objname)] if vnode]
    if request.objtype == pbs.MGR_OBJ_NODE:
        return pbs.server().vnodes()
    host = re.split("[.:]", request.objname)[0].lower()
    return [
        vnode
        for vnode in pbs.server().vnodes()
        if host in [mom.partition(".")[0] for mom in str(vnode.Mom).lower().split(",")]
    ]


def after_request(settings, request):
    # PBS passes no request whose text is not UTF-8.
    decided = set(each.name.lower() for each in request.attribs) if request else set()
    is_to_self = request and (request.objtype, request.objname) == (pbs.MGR_OBJ_HOOK, settings["name"])
    if not request or (is_to_self and request.reply_code == 0 and decided & set(["event", "fail_action"])):
        # A guard that is being installed has missed what happened since the last one.
        record = Record(is_new="event" in decided)
        for vnode, _ in survey(record):
            record.owed[vnode.name] += 1
        record.save()
        return
    is_deletion = request.cmd == pbs.MGR_CMD_DELETE
    if not is_deletion and not decided & set(["state", "comment"]):
        return
    record = Record()
    if request.objtype == pbs.MGR_OBJ_QUEUE and request.reply_code == 0:
        look_at_queues(record, request.objname)
    elif request.objtype == pbs.MGR_OBJ_NODE and is_deletion:
        names = list(record.vnodes) if request.objname[:1] in ("", "@") else [request.objname]
        for name in names:
            if not pbs.server().vnode(name):
                record.forget(name)
    elif request.objtype in (pbs.MGR_OBJ_NODE, pbs.MGR_OBJ_HOST) and request.reply_code != UNAUTHORIZED:
        for vnode in vnodes_of(request):
            look_at(record, vnode, decided if request.reply_code == 0 else ())
    record.save()


def before_job(event):
    """Returns the reason to reject."""
    offline, its_vnodes = recorded_offline(), set(re.findall(r"[(+]([^(+:)]+)", str(event.job.exec_vnode)))
    if offline is not None and its_vnodes.isdisjoint(offline):
        return None
    record = Record()
    if offline is None:
        found = survey(record)
    else:
        vnodes = map(pbs.server().vnode, sorted(set(record.owed) | its_vnodes.intersection(offline)))
        found = [(vnode, look_at(record, vnode)) for vnode in vnodes if vnode]
    in_service = [vnode for vnode, lacking in found if "state" in lacking]
    try:
        record.save()
    except EnvironmentError as error:
        pbs.logmsg(pbs.LOG_ERROR, "cannot save the record: %s" % error)
    # PBS applies this only if the hook then rejects.
    for vnode in in_service:
        vnode.state = pbs.ND_OFFLINE
    # A scheduler that began its cycle before they were offline again still takes them for free, and the server obeys it.
    is_too_late = event.requestor == "Scheduler" and not its_vnodes.isdisjoint(record.offline_names())
    if not in_service and not is_too_late:
        return None
    pbs.server().scheduler_restart_cycle()
    if in_service:
        return "the server has restarted, and %d vnodes are first taken offline again" % len(in_service)
    return "one of its vnodes is offline"


def tick(settings, event):
    record = Record()
    found = [(vnode.name, lacking) for vnode, lacking in survey(record) if record.owed[vnode.name] < MOST_TRIES]
    if found or record.is_changed():
        run_pbs("qmgr", "-c", "unset hook %s fail_action" % settings["name"])
    for name in record.stamps:
        run_pbs("qmgr", "-c", "unset node %s resources_available.%s" % (name, FAILED_STOP))
    for name in record.owed_queues:
        quote = "'" if '"' in record.queues[name] else '"'
        if quote not in record.queues[name]:
            run_pbs("qmgr", "-c", "set queue %s comment = %s%s%s" % (name, quote, record.queues[name], quote))
    # An admin may have returned a vnode since this process was forked.
    return bool(found) and put_back(Record(), found, event.vnode_list)


def put_back(record, found, vnodes):
    found = [(name, lacking) for name, lacking in found if name in record.owed]
    for name, lacking in found:
        offline, comment = record.vnodes[name]
        if offline and "state" in lacking:
            vnodes[name].state = pbs.ND_OFFLINE
        if comment and "comment" in lacking:
            # The server reads a hook's values line by line, as ASCII.
            vnodes[name].comment = re.sub(r"[^ -~]", "?", " ".join(comment.split("\n")))
    return bool(found)


def main(settings):
    event, refusal = pbs.event(), None
    run_tick(tick, settings)
    try:
        if event.type == pbs.RUNJOB:
            refusal = before_job(event)
        else:
            after_request(settings, event.management)
    except Exception:
        # A fault of ours must not stop every job.
        pbs.logmsg(pbs.LOG_ERROR, " ".join(traceback.format_exc().split()))
    if refusal:
        event.reject(refusal)
