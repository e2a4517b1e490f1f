"""Replays what real servers did with random scripts, with random jobs under policies, and with the hard cases."""

from itertools import groupby

import pytest
import random_scripts
from driving import Context, product
from hard_cases import CASES
from hook_running import installed, queues_and_server
from sandboxes import RECORDINGS, recording
from simulator.hook_host import pbs as host

USER = product("explain.admission").User("u1", "sdb", ["u1"])


def versions_with(name):
    return sorted(path.parts[-3] for path in RECORDINGS.glob(f"*/jobs/{name}.jsonl"))


def sites(version, name):
    """Each site's variables, with what was tried on it."""
    for _, rows in groupby(recording(f"{version}/jobs/{name}.jsonl"), lambda row: row["seed"]):
        first, *tried = rows
        yield first["site"], tried


def assert_explained(pbs, rows):
    explain, context = product("entry.explain"), Context(pbs.defaults, False, pbs)
    matcher = product("explain.matcher").Matcher(explain.read(context, "jobs"), user=USER)
    for row in rows:
        context.options |= {"request": row["request"]}
        answer = explain._explain_request(context, matcher)
        assert (answer["verdict"], answer["queue"]) == (row["verdict"], row["queue"]), (answer["reason"], row)
        named = {name for chunk in answer["chunks"] for name in chunk["vnodes"]}
        assert named >= {name for chunk in row["chunks"] for name in chunk}, row


def assert_altered(box, row):
    """The hook asks for what the real job had afterwards."""
    asked = dict(f"Resource_List.{word}".split("=", 1) for word in row["qalter"][1::2])
    given = {"job": asked | {"queue": None}, "job_o": row["before"] | {"Job_Owner": "nobody@sdb"}}
    event = {"type": "modifyjob", "requestor": "nobody", "requestor_host": "sdb"}
    outcome = host.run(installed(box, "hpcops_submission"), queues_and_server(box) | given | {"event": event})
    assert outcome["accepted"], outcome["message"]
    ours = row["before"] | asked | {key: str(value) for _, key, value in outcome["writes"]}
    marks = [key for key in ours | row["after"] if any(word in key for word in ("select", "fabric", "may_use"))]
    assert {key: ours.get(key) for key in marks} == {key: row["after"].get(key) for key in marks}


@pytest.mark.parametrize("version", versions_with("scripts"))
def test_scripts(pbs, version):
    pbs.site(**random_scripts.SITE)
    have = product("entry.explain").read(Context(pbs.defaults, False, pbs))
    for row in recording(f"{version}/jobs/scripts.jsonl"):
        ours, reason = random_scripts.as_we_read_it(product, have, row["script"], row["arguments"])
        assert ours == row["queued_as"], (reason, row)


@pytest.mark.parametrize("version", versions_with("policies"))
def test_random_jobs_under_policies(pbs, version):
    for site, rows in sites(version, "policies"):
        run = pbs.site(**site)["run"]
        assert_explained(pbs, rows)
        pbs("pbs_undo", run=run)


@pytest.mark.parametrize("version", versions_with("hard_cases"))
@pytest.mark.parametrize("case", CASES)
def test_a_hard_case(box, pbs, version, case):
    ((site, (row,)),) = [each for each in sites(version, "hard_cases") if each[1][0]["seed"] == case]
    pbs.site(**site)
    if "qalter" in row:
        assert_altered(box, row)
    else:
        assert_explained(pbs, [row])
