"""Holds the sandbox to what real PBS answered."""

import difflib
import re
from pprint import pformat

import pytest
from sandboxes import FRESH_INSTALLS, RECORDINGS, Sandbox, recording

NOT_SIMULATED = {
    "print node": "the collection reads vnodes with pbsnodes",
    "pbsnodes -v -F json": "it corrupts strings, so the collection avoids it",
}
# These are simulated, but what they answered here came from a scheduler or a stopped MoM.
NOT_COMPARED = {
    "23.06.06/queues.jsonl": [
        "qstat -f",
        "pbsnodes -v cray1_8",
        "set queue workq queue_type=route",
        "delete node cray1_8",
    ],
    "14.1.2/site.jsonl": ["qstat -f"],
    "18.1.4/upgraded.jsonl": ["qstat -f"],
}
VARIES = re.compile(
    r"^(\s*|set sched )(pcpus|last_state_change_time|sched_priv|sched_log) = .*\n|(?<=24681184)k?b", re.M
)


def comparable(text):
    """Without what differs between runs. Hooks are listed in directory order, and a syntax error's caret is not simulated."""
    text = re.sub(r"^ *\^\n", "", VARIES.sub("", text), flags=re.M)
    return sorted(text.split("\n\n")) if text.startswith("Hook ") else text


def replay(box, name, entries):
    differences, compared = [], 0
    for entry in entries:
        if "event" in entry:
            box.happen(entry)
        elif entry.get("left_running"):
            job = box.run("qsub", *entry["submit"]).strip()
            if entry["placed"]:
                box.run("qrun", job)
        elif "run" in entry:
            line = " ".join(entry["run"])
            if any(command in line for command in NOT_COMPARED.get(name, [])):
                continue
            as_user = "user" in entry and entry["run"][0] == "qmgr"
            if as_user:
                box.control("fault", "rights", "user")
            reply = box.call(*entry["run"], stdin=entry.get("stdin") or "")
            if as_user:
                box.control("fault", "rights")
            if any(command in line for command in NOT_SIMULATED) and not entry["rc"]:
                assert reply.returncode == 99, line
                continue
            compared += 1
            got = (comparable(reply.stdout), comparable(reply.stderr), reply.returncode)
            real = (comparable(entry["stdout"]), comparable(entry["stderr"]), entry["rc"])
            if got != real:
                sides = (pformat(side).splitlines() for side in (real, got))
                differences += difflib.unified_diff(*sides, line, "sandbox", n=1, lineterm="")
    assert compared
    assert not differences, "\n".join(differences)


@pytest.mark.parametrize("name", FRESH_INSTALLS)
def test_fresh_install(tmp_path, name):
    box = Sandbox.recorded_machine(tmp_path, name.partition("/")[0])
    box.qmgr("set server flatuid = true", "set server job_history_enable = true")
    box.control("fault", "unknown_host", "nosuchhost")
    replay(box, name, recording(name))


def test_old_site_and_its_upgrade(tmp_path):
    box = Sandbox.recorded_machine(tmp_path, "14.1.2")
    box.qmgr("delete node @default")
    replay(box, "14.1.2/site.jsonl", recording("14.1.2/site.jsonl"))
    box.control("upgrade", "18.1.4")
    upgraded = recording("18.1.4/upgraded.jsonl")
    # The sandbox's MoM is never down, so the replay starts once the real one is up.
    replay(box, "18.1.4/upgraded.jsonl", upgraded[upgraded.index({"event": "mom_start"}) :])


def test_upgrade_turns_the_old_snapshot_into_the_new_one(tmp_path):
    box = Sandbox(tmp_path, "", snapshot=RECORDINGS / "14.1.2" / "snapshot")
    commands = {
        "node/pbsnodes_va.out": ["pbsnodes", "-av"],
        "server/qmgr_ps.out": ["qmgr", "-c", "print server"],
        "hook/qmgr_lpbshook.out": ["qmgr", "-c", "list pbshook"],
    }
    for version in ("14.1.2", "18.1.4"):
        box.control("upgrade", version)
        snapshot = RECORDINGS / version / "snapshot"
        for path, command in commands.items():
            assert comparable(box.run(*command)) == comparable((snapshot / path).read_text())
        for path in ("sched_priv/sched_config", "server_priv/resourcedef"):
            assert (box.home / path).read_text() == (snapshot / path).read_text()
