"""Boots many Xeon Phi nodes into their modes together. The provision hook and `xeon_phi_mode` both use this.

A boot has succeeded only when its node has been seen to go down, to return, and to run the mode.
"""

import time

from ...hooks.hook_code.failure import Failure, NoAnswer
from .cray_commands import MCDRAM, NUMA, TRIES

# A boot's stages. It is DOUBTFUL from just before node_reinit until capmc has confirmed that.
CLAIMED, DOUBTFUL, ORDERED, DOWN = "claimed", "doubtful", "ordered", "down"
LONGEST_SHUTDOWN = 600
# A node may pass through halt on its way down.
MOST_HALTED_LOOKS = 60


def new_boot(nid, mode, stage=CLAIMED):
    """Plain data, so that it can be saved. `error` is what went wrong last, and `looks` how often in a row."""
    return {"nid": nid, "mode": mode, "stage": stage, "since": time.time(), "seen": 0, "error": "", "looks": 0}


class Reboots(object):
    """`boots` are by name. Each that ends moves to `ended`, with a `cause` if it failed, and `is_untouched` if its node
    was not rebooted. `save` is called before nodes are rebooted.
    """

    def __init__(self, settings, commands, boots, save):
        self.settings, self.commands, self.boots, self.save = settings, commands, boots, save
        self.ended = {}  # type: dict[str, dict]
        # How long a node may read ready after a node_reinit that may never have been sent.
        self.doubt_seconds = LONGEST_SHUTDOWN

    def end(self, name, cause=None, is_untouched=False):
        self.ended[name] = dict(self.boots.pop(name), cause=cause, is_untouched=is_untouched)

    def _names(self, *stages):
        return sorted(name for name, boot in self.boots.items() if boot["stage"] in stages)

    def _by_mode(self, names):
        """For each mode, the names by nid."""
        found = {}  # type: dict[str, dict[int, str]]
        for name in names:
            found.setdefault(str(self.boots[name]["mode"]), {})[self.boots[name]["nid"]] = name
        return found

    def check(self):
        """Ends the claimed boots that cannot succeed. It changes nothing on the Cray."""
        for mode, names in self._by_mode(self._names(CLAIMED)).items():
            numa, _, percent = mode.partition("_")
            try:
                if numa not in NUMA or percent not in MCDRAM:
                    raise Failure("checking the request: aoe %r is not a Xeon Phi mode" % mode)
                causes = self.commands.unable(list(names), mode)
                # A node whose mode cannot be read is not worth rebooting.
                running = self.commands.running(mode)
            except Failure as failure:
                causes, running = dict.fromkeys(names, str(failure)), set()
            for nid, name in names.items():
                self.boots[name]["ran_it_before"] = nid in running
                if nid in causes:
                    self.end(name, causes[nid], True)

    def start(self, withdrawn=lambda names: ()):
        """Reboots the claimed nodes, but for those that `withdrawn` names at the last moment."""
        self.check()
        for command, part in (("set_numa_cfg", 0), ("set_mcdram_cfg", 1)):
            for mode, names in self._by_mode(self._names(CLAIMED)).items():
                word = mode.split("_")[part]
                for nid, failure in self.commands.order(command, list(names), "--mode", MCDRAM.get(word, word)).items():
                    self.end(names[nid], str(failure), True)
        for name in withdrawn(self._names(CLAIMED)):
            self.end(name, "checking the request: the vnode is no longer set aside for provisioning", True)
        names = dict((self.boots[name]["nid"], name) for name in self._names(CLAIMED))
        if not names:
            return
        for name in names.values():
            self.boots[name].update(stage=DOUBTFUL, since=time.time(), seen=time.time())
        self.save()
        failures = self.commands.order("node_reinit", list(names))
        for nid, name in names.items():
            if nid not in failures:
                self.boots[name]["stage"] = ORDERED
            elif isinstance(failures[nid], NoAnswer):
                self.boots[name]["error"] = str(failures[nid])
            else:
                self.end(name, str(failures[nid]), True)

    def poll(self):
        """Looks once at all nodes that are rebooting."""
        names = self._names(DOUBTFUL, ORDERED, DOWN)
        if not names:
            return
        try:
            states = self.commands.states([self.boots[name]["nid"] for name in names])
            returned = [name for name in names if self._follow(self.boots[name], states.get(self.boots[name]["nid"]))]
            for mode, by_nid in self._by_mode(returned).items():
                running = self.commands.running(mode, tries=1)
                for nid, name in by_nid.items():
                    self._judge(name, nid in running)
        except Failure as failure:
            # One bad minute of the SMW must not fail a thousand nodes, so only the time limit does.
            for name in names:
                if name in self.boots:
                    self.boots[name].update(error=str(failure), is_out_of_sight=True)
        for name in self._names(DOUBTFUL, ORDERED, DOWN):
            self._give_up_if_late(name)

    def _follow(self, boot, state):
        """Returns whether the node may be back."""
        was_unwatched = time.time() - boot["seen"] > max(10, 3 * self.settings["poll_seconds"])
        boot["was_unwatched"] = boot.get("was_unwatched") or was_unwatched
        boot["looks"] = boot["looks"] + 1 if state == boot.get("state") else 1
        boot.update(seen=time.time(), state=state, is_out_of_sight=False)
        if state not in ("ready", None):
            boot["stage"] = DOWN
        # While nobody watched, it may have gone down and returned. Only a reboot can have changed its mode.
        return state == "ready" and (boot["stage"] == DOWN or (boot["was_unwatched"] and not boot.get("ran_it_before")))

    def _judge(self, name, runs_the_mode):
        boot = self.boots[name]
        is_late = time.time() - boot["since"] >= self.settings["timeout_seconds"]
        if runs_the_mode:
            self.end(name)
        # The service database can lag behind the boot.
        elif boot["stage"] == DOWN and (boot["looks"] >= TRIES or is_late):
            self.end(
                name, "reading the running mode with cnselect: the node came back in another mode than " + boot["mode"]
            )

    def _give_up_if_late(self, name):
        boot, limit = self.boots[name], self.settings["timeout_seconds"]
        waited, is_halted = time.time() - boot["since"], boot.get("state") in ("halt", "disabled")
        never_down = "waiting for the reboot to begin: the node never went down"
        if boot.get("is_out_of_sight"):
            if waited >= limit:
                self.end(name, boot["error"])
        elif boot["stage"] == DOUBTFUL and (
            waited >= limit or (waited >= self.doubt_seconds and boot["looks"] >= TRIES)
        ):
            self.end(name, boot["error"] or never_down, True)
        elif boot["stage"] == ORDERED and waited >= min(limit, LONGEST_SHUTDOWN):
            self.end(name, never_down)
        elif is_halted and (waited >= limit or boot["looks"] > MOST_HALTED_LOOKS):
            self.end(name, "waiting for the node to return: the node ended in state %s" % boot["state"])
        elif waited >= limit:
            cause = "the node never returned; after %d s its state is %s" % (limit, boot.get("state"))
            self.end(name, "waiting for the node to return: " + cause)
