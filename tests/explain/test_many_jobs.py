import random

import pytest
from driving import Context, product


@pytest.mark.parametrize("version", ["14.1.2", "23.06.06"])
def test_jobs_that_are_settled_together_get_the_verdict_that_each_gets_alone(pbs):
    matcher = product("explain.matcher").Matcher(product("entry.explain").read(Context(pbs.defaults, False, pbs)))
    pick = random.Random(1)

    def job():
        select = f"{pick.randint(1, 14)}:ncpus={pick.randint(0, 80)}:mem={pick.randint(0, 120_000)}mb"
        select += pick.choice(["", ":vntype=cray_compute", ":host=cray1_8"])
        place = pick.choice(["free", "scatter", "vscatter", "pack", "scatter:excl"])
        return matcher.queued_job({"queue": "workq", "schedselect": select, "Resource_List.place": place})

    jobs, machine = [job() for _ in range(6000)], matcher.machine
    verdicts = product("explain.many_jobs").ManyJobs(jobs, machine.scheduler.kinds).verdicts(machine)
    assert len(verdicts) > 3000 and set(verdicts.values()) == {True, False}
    assert verdicts == {job: product("explain.placement").Placement(machine, job).fits() for job in verdicts}
