"""Runs the hard cases as real jobs, and records PBS's answers for tests/explain/test_real_jobs.py."""

import shlex
from dataclasses import asdict

import pytest
from hard_cases import CASES
from real.complex import PHI, XEON
from real.trials import PATIENT, agrees, record, run_all, submission

pytestmark = pytest.mark.usefixtures("from_18")


def request_of(pbs, name):
    return {key: text for key, text in pbs.job(name).items() if key.startswith("Resource_List.") or key == "queue"}


def altered(pbs, words, change):
    name = pbs.qsub(f"-h {words}")
    before = request_of(pbs, name)
    pbs.qmgr("set hook hpcops_fabric_mover enabled = false")
    assert not pbs.as_user(f"qalter {change} {name}")
    row = {"before": before, "qalter": shlex.split(change), "after": request_of(pbs, name)}
    pbs.qmgr("set hook hpcops_fabric_mover enabled = true")
    (outcome,) = run_all(pbs, [f'job={name}; qrls "$job"; verdict {PATIENT}; end'])
    assert outcome.verdict == "runs" and set(outcome.vnodes) <= (XEON if "ib=true" in change else PHI)
    return row | asdict(outcome)


@pytest.mark.parametrize("case", CASES)
def test_a_hard_case(pbs, case):
    site, words, change = CASES[case]
    pbs.converge(**site)
    record("hard_cases", {"seed": case, "site": site})
    if change:
        record("hard_cases", {"seed": case} | altered(pbs, words, change))
        return
    answer = pbs.matcher()(shlex.split(words))
    (outcome,) = run_all(pbs, [submission(shlex.split(words), PATIENT)])
    record("hard_cases", {"seed": case, "request": shlex.split(words)} | asdict(outcome))
    assert agrees(answer, outcome), (answer["reason"], outcome)
    assert "fabrics" not in site or not (XEON & set(outcome.vnodes) and PHI & set(outcome.vnodes))
