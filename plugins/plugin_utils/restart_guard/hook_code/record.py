"""What the restart guard remembers, in PBS_HOME. Only the server's own process writes it, so it needs no lock."""

import glob
import json
import os

from ...hooks.hook_code.durable import write_durably
from ...hooks.hook_code.pbs_commands import in_pbs_home

RECORD, FAILURES = "restart_guard", "failed_provisions"


def server_start():
    """Text that differs after each start of the server and each failover."""
    locks = sorted(glob.glob(in_pbs_home("server_priv", "server.lock*")))
    return repr((os.uname()[1], [os.path.getmtime(path) for path in locks]))


def read_lines(count):
    try:
        with open(in_pbs_home("hpcops", RECORD)) as file:
            return [json.loads(file.readline()) for _ in range(count)]
    except (EnvironmentError, ValueError):
        return None


def recorded_offline():
    """The vnodes that must be offline; None until all vnodes have been looked at since the start.

    This is asked for every job, so it is the file's first line.
    """
    lines = read_lines(1)
    return lines[0].get("offline") if lines and lines[0]["start"] == server_start() else None


class Record(object):
    """`vnodes` has [offline, comment] by name, and `queues` the comments.

    `owed` and `owed_queues` name those that the server has forgotten and does not show again yet, the first with the
    number of tries to put them back.
    `stamps` has the failures of job switches that have been seen.
    """

    def __init__(self, is_new=False):
        head, body = (not is_new and read_lines(2)) or [{"start": None, "offline": None}, {}]
        self.saved = json.dumps([head, body], sort_keys=True)
        self.vnodes, self.queues, self.stamps = [body.get(key, {}) for key in ("vnodes", "queues", "stamps")]
        self.owed, self.owed_queues = body.get("owed", {}), body.get("owed_queues", [])
        self.is_surveyed = head.get("offline") is not None
        if head["start"] != server_start():
            self.owed, self.owed_queues = dict.fromkeys(self.vnodes, 0), sorted(self.queues)
            self.is_surveyed = False
        self.failures = glob.glob(in_pbs_home("hpcops", FAILURES, "*"))
        for path in [] if is_new else self.failures:
            with open(path) as file:
                self.owe_offline(os.path.basename(path), file.read() or None)

    def owe_offline(self, name, comment):
        self.vnodes[name], self.owed[name] = [True, comment], 0

    def forget(self, name):
        for table in (self.vnodes, self.owed):
            table.pop(name, None)

    def offline_names(self):
        return sorted(name for name, (is_offline, _) in self.vnodes.items() if is_offline)

    def lines(self):
        offline = self.offline_names()
        body = dict((key, getattr(self, key)) for key in ("vnodes", "queues", "stamps", "owed", "owed_queues"))
        return [{"start": server_start(), "offline": offline if self.is_surveyed else None}, body]

    def is_changed(self):
        return json.dumps(self.lines(), sort_keys=True) != self.saved

    def save(self):
        if self.is_changed():
            write_durably(in_pbs_home("hpcops", RECORD), "".join(json.dumps(line) + "\n" for line in self.lines()))
        for path in self.failures:
            os.remove(path)


def is_held_while_it_boots(name):
    """The Xeon Phi guard takes such a vnode offline, and returns it, by itself."""
    return os.path.exists(in_pbs_home("hpcops", "boots", "held", name))


def note_failed_provision(vnode, comment):
    """PBS takes the vnode offline once the provision hook has ended, and tells no other hook."""
    if os.path.exists(in_pbs_home("hpcops", RECORD)):
        write_durably(in_pbs_home("hpcops", FAILURES, vnode), comment)
