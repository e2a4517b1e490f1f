"""capmc and cnselect, asked about many nodes at once."""

import json
import re
import time

from ...hooks.hook_code.failure import Failure, NoAnswer

MCDRAM = {"0": "flat", "25": "split", "50": "equal", "100": "cache"}
NUMA = ("a2a", "snc2", "snc4", "hemi", "quad")
TRIES = 5
LONGEST_CALL = 120
# In characters. Beyond it a question is asked about every node, and an order is given in parts.
LONGEST_NID_LIST = 4000


def nid_ranges(nids):
    spans = []  # type: list[list[int]]
    for nid in sorted(nids):
        if spans and spans[-1][1] == nid - 1:
            spans[-1][1] = nid
        else:
            spans.append([nid, nid])
    return ["%d" % first if first == last else "%d-%d" % (first, last) for first, last in spans]


def in_parts(nids):
    """Each part is short enough for one command line."""
    parts, length = [[]], 0  # type: list[list[int]], int
    for text in nid_ranges(nids):
        if length + len(text) > LONGEST_NID_LIST:
            parts.append([])
            length = 0
        parts[-1] += range(int(text.split("-")[0]), int(text.split("-")[-1]) + 1)
        length += len(text) + 1
    return parts


def error_in(row):
    return None if str(row.get("e", 0)) == "0" else "e=%s %s" % (json.dumps(row["e"]), json.dumps(row.get("err_msg")))


def read_reply(text, nids):
    """The reply, with its `nids` as a dictionary. An error that it lays on no node is everyone's."""
    try:
        reply = json.loads(text)
        reply["nids"] = dict((int(row["nid"]), row) for row in reply.get("nids") or [])
        error = error_in({"e": reply["e"], "err_msg": reply.get("err_msg")})
    except (ValueError, TypeError, KeyError, AttributeError):
        raise NoAnswer("its output is not the JSON expected: %r" % text[:200])
    if error and not any(map(error_in, reply["nids"].values())):
        raise Failure(error)
    errors = [error_in(reply["nids"].get(nid, {})) for nid in nids]
    if all(errors) and is_passing(errors[0]):
        raise Failure(errors[0])
    return reply


def read_nid_list(text):
    text = "".join(text.split())
    if text in ("", "-1"):
        return set()
    if not re.match(r"\d{1,7}(-\d{1,7})?(,\d{1,7}(-\d{1,7})?)*$", text):
        raise Failure("its output is not a list of nids: %r" % text[:200])
    spans = [span.split("-") for span in text.split(",")]
    return set(nid for span in spans for nid in range(int(span[0]), int(span[-1]) + 1))


def is_passing(failure):
    return "Could not lookup" in str(failure) or "Internal server error" in str(failure)


class CrayCommands(object):
    """`run` takes a command and its time limit. A Failure from here begins with the step that failed."""

    def __init__(self, settings, run):
        self.settings, self.run = settings, run

    def _call(self, step, arguments, understand, tries):
        """A question is asked again whatever went wrong; an order only when capmc names a passing cause."""
        is_order = arguments[1].startswith("set_") or arguments[1] == "node_reinit"
        limit = max(2, min(LONGEST_CALL, self.settings["timeout_seconds"]))
        for tries_left in reversed(range(tries)):
            try:
                return understand(self.run(arguments, limit))
            except Failure as failure:
                if not tries_left or (is_order and not is_passing(failure)):
                    raise type(failure)("%s: %s" % (step, failure))
            time.sleep(self.settings["poll_seconds"])
        return None

    def _capmc(self, command, nids, options=(), tries=TRIES):
        listed = ",".join(nid_ranges(nids))
        is_too_long = len(listed) > LONGEST_NID_LIST and command.startswith(("get_", "node_status"))
        arguments = [self.settings["capmc"], command] + ([] if is_too_long else ["--nids", listed]) + list(options)
        return self._call("capmc " + command, arguments, lambda text: read_reply(text, nids), tries)

    def order(self, command, nids, *options):
        """The Failure of each nid for which it failed. Without nids capmc would act on every node, so it is not run."""
        failures = {}  # type: dict[int, Failure]
        for part in in_parts(nids) if nids else []:
            try:
                rows = self._capmc(command, part, options)["nids"]
            except Failure as failure:
                failures.update(dict.fromkeys(part, failure))
                continue
            errors = [(nid, error_in(rows.get(nid, {}))) for nid in part]
            failures.update((nid, Failure("capmc %s: %s" % (command, error))) for nid, error in errors if error)
        return failures

    def unable(self, nids, mode):
        """For each of the nids that cannot run the mode, why not."""
        numa, _, percent = mode.partition("_")
        found = {}  # type: dict[int, str]
        for subject, words in (("numa", [numa]), ("mcdram", [percent, MCDRAM[percent]])):
            command = "get_%s_capabilities" % subject
            rows = self._capmc(command, nids)["nids"]
            for nid in nids:
                if nid not in rows:
                    found.setdefault(nid, "capmc %s: the node is not a Xeon Phi" % command)
                elif error_in(rows[nid]):
                    found.setdefault(nid, "capmc %s: %s" % (command, error_in(rows[nid])))
                elif not set(words) & set(str(rows[nid].get(subject + "_cfg")).split(",")):
                    found.setdefault(nid, "capmc %s: the node does not support %s" % (command, words[-1]))
        return found

    def states(self, nids):
        """A node that capmc does not mention has none. It is asked once, since the caller asks again and again."""
        reply = self._capmc("node_status", nids, tries=1)
        lists = [(str(state), listed) for state, listed in reply.items() if isinstance(listed, list)]
        return dict((int(nid), state) for state, listed in lists for nid in listed if str(nid).isdigit())

    def running(self, mode, tries=TRIES):
        """The nids that run the mode. capmc only shows the one that is staged for the next boot."""
        numa, _, percent = mode.partition("_")
        step, cnselect = "reading the running mode with cnselect", self.settings["cnselect"]
        questions = ("numa_cfg.eq." + numa, "hbmcachepct.eq." + percent)
        return set.intersection(*[self._call(step, [cnselect, "-e", each], read_nid_list, tries) for each in questions])
