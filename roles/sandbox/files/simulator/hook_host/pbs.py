"""Stands in for PBS's `pbs` module, and runs one hook: python pbs.py BODY < event.json > outcome.json.

It runs under Python 2 as well, as hooks must.
"""

import json
import os
import sys

LOG_DEBUG, LOG_WARNING, LOG_ERROR = 4, 1, 2
ND_OFFLINE, ND_DOWN, ND_STALE, ND_STATE_UNKNOWN, ND_JOB_EXCLUSIVE = 1, 2, 32, 256, 64
QUEUEJOB, MODIFYJOB, MOVEJOB, RESVSUB = "queuejob", "modifyjob", "movejob", "resvsub"
EXECJOB_BEGIN, EXECJOB_END, EXECJOB_ABORT = "execjob_begin", "execjob_end", "execjob_abort"
MANAGEMENT, RUNJOB, PERIODIC = "management", "runjob", "periodic"
MGR_OBJ_NODE, MGR_OBJ_HOST, MGR_OBJ_QUEUE, MGR_OBJ_HOOK, MGR_CMD_DELETE = "node", "host", "queue", "hook", "delete"
ND_PROV, ND_WAIT_PROV = 2048, 4096
ND_DEFAULT_EXCL, ND_FORCE_EXCL = "default_excl", "force_excl"
ND_DEFAULT_EXCLHOST, ND_FORCE_EXCLHOST = "default_exclhost", "force_exclhost"
JOB_STATE_HELD, JOB_STATE_WAITING = "H", "W"
EXECHOST_PERIODIC, ND_FREE, JOB_STATE_QUEUED = "exechost_periodic", 0, "Q"
STATES = {"offline": ND_OFFLINE, "down": ND_DOWN, "Stale": ND_STALE, "job-exclusive": ND_JOB_EXCLUSIVE}
STATES.update({"provisioning": ND_PROV, "wait-provisioning": ND_WAIT_PROV})
size = select = place = duration = str
outcome, given = {}, {}


class Values(dict):
    """Resources of a job or a vnode: unset ones read as None, and assignments are recorded."""

    def __init__(self, owner, prefix, values):
        dict.__init__(self, ((key[len(prefix) :], value) for key, value in values.items() if key.startswith(prefix)))
        self.owner, self.prefix = owner, prefix

    def __missing__(self, name):
        if name in given.get("undefined", []):
            raise AttributeError("'pbs_resource' object has no attribute %r" % name)
        return

    def __str__(self):
        return ",".join("%s=%s" % pair for pair in self.items())

    def __delattr__(self, name):
        self[name] = None

    def __setitem__(self, name, value):
        dict.__setitem__(self, name, value)
        outcome["writes"].append([self.owner, self.prefix + name, value])


class Record(object):
    """A vnode, job or queue."""

    def __init__(self, name, values):
        self.__dict__.update(values, name=name, id=name)
        self.__dict__["state"] = sum(STATES.get(flag, 0) for flag in values.get("state", "").split(","))
        for table in (
            "resources_available",
            "resources_assigned",
            "Resource_List",
            "Variable_List",
            "resources_default",
            "resources_max",
            "resources_min",
            "default_chunk",
        ):
            self.__dict__[table] = Values(name, table + ".", values)

    def __getattr__(self, name):
        return None

    def __setattr__(self, name, value):
        kind = given["event"].get("type")
        assert kind != MANAGEMENT and (kind != RUNJOB or name != "comment"), "PBS does not let this event set it"
        assert type(value).__name__ != "unicode", "under Python 2, PBS takes only str"
        self.__dict__[name] = value
        outcome["writes"].append([self.name, name, value.name if isinstance(value, Record) else value])


class Server(Record):
    def __init__(self):
        Record.__init__(self, "sdb", given.get("server", {}))
        self.__dict__["default_queue"] = Record(given.get("default_queue", "workq"), {})

    def vnode(self, name):
        return Record(name, given["vnodes"][name]) if name in given.get("vnodes", {}) else None

    def vnodes(self):
        return [self.vnode(name) for name in given["vnodes"]]

    def queue(self, name):
        return Record(name, given.get("queues", {}).get(name, {"enabled": True}))

    def queues(self):
        return [self.queue(name) for name in given.get("queues", {})]

    def scheduler_restart_cycle(self):
        outcome["log"].append("the scheduler starts its cycle again")

    def resv(self, name):
        return Record(name, given["reservations"][name]) if name in given.get("reservations", {}) else None

    def jobs(self):
        return [Record(name, values) for name, values in given.get("jobs", {}).items()]


class Event(object):
    def __init__(self):
        self.__dict__.update(given["event"])
        if "job" in given:
            self.job = Record(given.get("job_id", "1.sdb"), given["job"])
            self.job_o = Record("1.sdb", given.get("job_o", {}))
        if "resv" in given:
            self.resv, self.resv_o = Record("R1", given["resv"]), Record("R1", given.get("resv_o", {}))
        if "management" in given["event"]:
            request = given["event"]["management"]
            self.management = Record("", dict(request, attribs=[Record(name, {}) for name in request["attribs"]]))

    def __getattr__(self, name):
        if name != "vnode_list":
            raise AttributeError(name)
        # A MoM's event has only the vnodes of its job.
        self.vnode_list = dict(
            (each, Server().vnode(each)) for each in given.get("job_vnodes", given.get("vnodes", ()))
        )
        return self.vnode_list

    def accept(self, code=0):
        outcome.update(left_by="accept", code=code)
        raise SystemExit

    def reject(self, message="", code=255):
        outcome.update(left_by="reject", accepted=False, message=message, code=code)
        raise SystemExit


def event():
    if "_event" not in given:
        given["_event"] = Event()
    return given["_event"]


def vnode(name):
    return Record(name, {})


def server():
    return Server()


def logmsg(level, message):
    outcome["log"].append(message)


def get_local_nodename():
    return given.get("host", "login1")


def get_pbs_conf():
    return given["conf"]


def _native(pairs):
    return dict((str(key), str(value) if isinstance(value, type(b"".decode())) else value) for key, value in pairs)


def run(path, event):
    given.clear()
    given.update(event)
    outcome.update(left_by="its end", accepted=True, code=None, message="", log=[], writes=[])
    sys.modules["pbs"] = sys.modules[__name__]
    report, sys.stdout = sys.stdout, sys.stderr
    try:
        with open(path, "rb") as body:
            exec(compile(body.read(), path, "exec"), {"__name__": "__builtin__"})
    except SystemExit:
        pass
    except Exception as error:
        outcome.update(left_by="exception", accepted=False, code=None, message="uncaught %r" % error)
    sys.stdout = report
    return outcome


def _exit(status, really_exit=os._exit):
    outcome.update(left_by="exit", accepted=False, code=status, writes=[])
    sys.__stdout__.write(json.dumps(outcome))
    sys.__stdout__.flush()
    really_exit(0)


if __name__ == "__main__":
    os._exit = _exit
    sys.stdout.write(json.dumps(run(sys.argv[1], json.load(sys.stdin, object_pairs_hook=_native))))
