"""The matcher must agree with every job that was submitted to a real PBS."""

import re

import pytest
from driving import Local
from sandboxes import FRESH_INSTALLS, RECORDINGS, Sandbox, recording

WITH_JOBS = [name for name in FRESH_INSTALLS if '"submit"' in (RECORDINGS / name).read_text()]


def edit_sched_config(box, line):
    key = line.partition(":")[0]
    box.sched_config.write_text(re.sub(rf"^{key}:.*", line, box.sched_config.read_text(), flags=re.M))


def disagreement(answer, entry, is_sorted):
    verdict = "refused" if "refused" in entry else "runs" if entry["placed"] else "never"
    if answer["verdict"] != verdict or (verdict != "refused" and answer["queue"] != entry["queue"]):
        return f"{answer['verdict']} in {answer['queue']}, not {verdict}: {answer['reason']}"
    used, named = (
        {name for job in entry.get("placed", []) for name in job},
        {name for chunk in answer["chunks"] for name in chunk["vnodes"]},
    )
    filled_the_machine = (
        entry["copies"] == 14 and entry.get("rest") and re.fullmatch(r"1(:[^+]*)?", str(entry["select"]))
    )
    if verdict == "runs" and (named != used if filled_the_machine else not named >= used):
        return f"named {sorted(named)}, but PBS used {sorted(used)}"
    if verdict == "runs" and is_sorted and filled_the_machine:
        first, ours = {job[0] for job in entry["placed"][:5]}, answer["chunks"][0]["vnodes"]
        return None if first <= set(ours[:6]) else f"ordered {ours}, but PBS began with {sorted(first)}"
    return None


@pytest.mark.parametrize("name", WITH_JOBS)
def test_every_submission(tmp_path, name):
    box = Sandbox.recorded_machine(tmp_path, name.partition("/")[0])
    pbs, found, jobs = Local.of(box), [], 0
    for entry in recording(name):
        if "run" in entry and entry["run"][0] == "qmgr":
            box.call(*entry["run"], stdin=entry.get("stdin") or "")
        elif entry.get("event") == "sched_config":
            edit_sched_config(box, entry["replace"])
        elif "event" in entry:
            box.happen(entry)
        elif "submit" in entry:
            jobs += 1
            answer = pbs("pbs_request_info", request=entry["submit"])
            if problem := disagreement(answer, entry, '"hbmem ' in box.sched_config.read_text()):
                found.append(f"{entry['submit']}: {problem}")
            elif (
                answer["verdict"] != "runs"
                and (again := pbs("pbs_request_info", request="-l " + (answer["suggestion"] or "?")))["verdict"]
                != "runs"
            ):
                found.append(f"{entry['submit']}: the suggestion {answer['suggestion']!r} fails: {again['reason']}")
    assert jobs
    assert not found, "\n".join(found)
