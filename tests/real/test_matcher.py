"""Runs seeded random requests as real jobs, and compares with the matcher."""

import json
import os
import random
import shlex

import pytest
import random_requests

SEEDS = range(*map(int, os.environ.get("PBS_TEST_SEEDS", "0,12").split(",")))
REQUESTS = 30


@pytest.fixture(params=["per_node", "per_numa"])
def layout(pbs, request):
    def switch(edit):
        # Up to PBS 20, a vnode of an earlier test's reservation stays busy until a restart.
        pbs.restart_server()
        pbs.sh(f'sed -i "{edit}" "$PBS_HOME/mom_priv/config"')
        pbs.hup_mom()
        stale = [name for name, state in pbs.having("state").items() if "Stale" in state]
        pbs.qmgr(*(f"delete node {name}" for name in stale), "set server scheduling = true")
        pbs.until(lambda: pbs.is_whole() or pbs.hup_mom())

    if request.param == "per_numa" and pbs.major < 18:
        pytest.skip("before 18.1 there is only this layout, which the other case has had")
    if request.param == "per_numa":
        switch(r"\$a \$vnode_per_numa_node true")
    yield request.param
    if request.param == "per_numa":
        pbs.reset()
        switch("/vnode_per_numa_node/d")


def outcome(pbs, words):
    name = pbs.qsub(shlex.join(words))
    if name.startswith("qsub:"):
        return {"verdict": "refused", "queue": None, "vnodes": [], "said": name}
    vnodes, job = pbs.placed(name), pbs.job(name)
    pbs.end_jobs()
    return {"verdict": "runs" if vnodes else "never", "queue": job["queue"], "vnodes": vnodes, "said": job["comment"]}


def test_random_requests(pbs, layout):
    disagreements, verdicts = [], []
    for seed in SEEDS:
        chance = random.Random(seed)
        pbs.site(**random_requests.site(chance))
        snapshot = pbs("pbs_snapshot", dest="site")["snapshot"]
        for words in [random_requests.request(chance) for _ in range(REQUESTS)]:
            real, answer = outcome(pbs, words), pbs("pbs_request_info", request=words or ["-V"], snapshot=snapshot)
            named = {name for chunk in answer["chunks"] for name in chunk["vnodes"]}
            verdicts.append(real["verdict"])
            if (answer["verdict"], answer["queue"]) != (real["verdict"], real["queue"]) or not named >= set(
                real["vnodes"]
            ):
                disagreements.append(
                    json.dumps({"layout": layout, "seed": seed, "request": words, "ours": answer["reason"]} | real)
                )
    print(
        f"{layout}: {len(verdicts)} requests, {len(disagreements)} disagreements",
        {each: verdicts.count(each) for each in set(verdicts)},
    )
    assert not disagreements, "\n".join(disagreements)
