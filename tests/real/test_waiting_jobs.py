"""Each cause that `explain` gives for a job, with a real job that waits for it."""

import time

import pytest

WHOLE = "-l select=1:host=cray1_9"


def why(pbs, job):
    """Asked once the scheduler has had its turn, and has left the job waiting."""
    pbs.sh("sleep 1")
    assert "exec_vnode" not in pbs.job(job)
    answer = pbs("pbs_request_info", job=job.partition(".")[0])
    print(*answer["summary"], sep="\n")
    assert answer["comment"] == pbs.job(job).get("comment", "")
    return answer


def starts(pbs, job):
    pbs.qmgr("set server scheduling = true")
    return pbs.until(lambda: pbs.job(job).get("job_state") in ("R", "B"))


def do_as_advised(pbs, job, cause):
    answer = why(pbs, job)
    assert answer["cause"] == cause
    assert not pbs.sh(answer["suggestion"].rpartition(": ")[2])
    starts(pbs, job)


def hup_scheduler(pbs):
    pbs.sh('kill -HUP $(head -n 1 "$PBS_HOME/sched_priv/sched.lock"); sleep 1')


def test_what_holds_a_job_or_its_queue(pbs):
    do_as_advised(pbs, pbs.qsub("-h"), "hold")
    do_as_advised(pbs, pbs.qsub(time.strftime("-a %Y%m%d%H%M", time.localtime(time.time() + 7200))), "start_time")
    pbs.end_jobs()
    first = pbs.qsub("-l select=1:host=login1")  # the simulated ALPS cannot suspend a compute node's job
    starts(pbs, first)
    job = pbs.qsub(f"-W depend=afterany:{first}")
    assert f"{first} (R) to end" in why(pbs, job)["reason"]
    do_as_advised(pbs, job, "dependency")
    pbs.qmgr("set queue workq started = false")
    do_as_advised(pbs, pbs.qsub(""), "queue_stopped")
    pbs.qmgr("set server scheduling = false")
    do_as_advised(pbs, pbs.qsub(""), "scheduling_off")
    if pbs.major >= 18:  # an earlier Cray MoM suspends no job
        pbs.until(lambda: "job_state = S" in pbs.sh(f"qsig -s suspend {first}; sleep 1; qstat -f {first}"))
        assert pbs("pbs_request_info", job=first)["cause"] == "suspended"
    pbs.end_jobs()
    pbs.qmgr("create queue route queue_type = route, route_destinations = workq, started = true, enabled = true")
    pbs.qmgr("set queue workq enabled = false")
    answer = why(pbs, pbs.qsub("-q route"))
    assert answer["cause"] == "routing" and "workq is not enabled" in answer["reason"]


def test_no_scheduler(pbs):
    pbs.sh('kill $(head -n 1 "$PBS_HOME/sched_priv/sched.lock"); sleep 2')
    try:
        job = pbs.qsub("")
        assert why(pbs, job)["cause"] == "no_scheduler"
    finally:
        pbs.sh('setsid "$PBS_EXEC/sbin/pbs_sched" >/dev/null 2>&1; sleep 3')
    starts(pbs, job)


def test_limits(pbs):
    pbs.qmgr("set server scheduling = true")
    running = pbs.qsub("-l select=1:ncpus=2 -P alpha")
    starts(pbs, running)
    for setting, words in {
        'queue workq max_run = "[u:PBS_GENERIC=1]"': f"max_run of queue workq allows user {pbs.user} 1 running",
        f'server max_run_res.ncpus = "[g:{pbs.user}=3]"': "ncpus=3. Running jobs have 2. The job asks for 2.",
        'server max_run = "[p:alpha=1]"': "allows project alpha 1",
        "server max_user_run = 1": "max_user_run of the server",
        "queue workq resources_available.ncpus = 3": "Queue workq has ncpus=3, running jobs have 2",
    }.items():
        pbs.qmgr(f"set {setting}")
        hup_scheduler(pbs)  # PBS 14 learns only then of a limit on a resource
        job = pbs.qsub("-l select=1:ncpus=2 -P alpha")
        answer = why(pbs, job)
        assert answer["cause"] == ("shared_resource" if "available" in setting else "run_limit")
        assert words in answer["reason"] and running in answer["suggestion"]
        pbs.qmgr("unset " + setting.partition(" =")[0])
        starts(pbs, job)
        pbs.sh(f"qdel -W force {job}")


def test_nodes(pbs):
    pbs.site(restart_guard="always")
    first = pbs.qsub(WHOLE)
    starts(pbs, first)
    job = pbs.qsub(WHOLE)
    answer = why(pbs, job)
    assert answer["cause"] == "nodes_busy" and first in answer["suggestion"]
    pbs.sh(f"qdel -W force {first}")
    starts(pbs, job)
    names = [name for name in pbs.vnodes() if name.startswith("cray1_10")]
    pbs.qmgr(*(f"set node {name} state += offline, comment = 'bad DIMM'" for name in names))
    pbs.sh("sleep 2")  # a cycle that has read the vnodes already would still use them
    job = pbs.qsub("-l select=1:host=cray1_10")
    answer = why(pbs, job)
    assert answer["cause"] == "nodes_offline" and "offline (bad DIMM)" in answer["reason"]
    never = pbs.qsub("-l select=1:ncpus=999")
    answer = why(pbs, never)
    assert (answer["cause"], answer["verdict"]) == ("never", "never") and "the most is" in answer["reason"]
    groups = pbs("pbs_request_info", job="all")["groups"]
    assert {group["cause"]: group["jobs"] for group in groups} == {"nodes_offline": [job], "never": [never]}
    pbs.qmgr(*(f"set node {name} state -= offline" for name in names))
    starts(pbs, job)


def test_the_estimated_start_of_a_top_job(pbs):
    pbs("pbs_sched_config", settings={"strict_ordering": True})
    starts(pbs, pbs.qsub(f"{WHOLE} -l walltime=1:00:00"))
    top = pbs.qsub("-l select=1:host=cray1_9+1:host=cray1_8 -l walltime=60")
    answer = why(pbs, top)
    assert answer["cause"] == "nodes_busy" and answer["estimated_start"] == pbs.job(top)["estimated.start_time"]
    behind = why(pbs, pbs.qsub("-l select=1:host=cray1_8 -l walltime=2:00:00"))
    assert behind["cause"] == "unknown" and behind["comment"].startswith("Not Running")


@pytest.mark.usefixtures("from_18")
def test_nodes_that_are_provisioning(pbs):
    pbs.site(xeon_phi={"modes": "all"})
    pbs.sandbox("reboots 30")
    first = pbs.qsub("-l select=1:host=cray1_40:aoe=a2a_0")
    pbs.until(lambda: "provisioning" in pbs.having("state")["cray1_40"])
    assert pbs("pbs_request_info", job=first)["cause"] == "nodes_provisioning"
    answer = why(pbs, pbs.qsub("-l select=1:host=cray1_40"))
    assert answer["cause"] == "nodes_provisioning" and "cray1_40" in answer["reason"]
    pbs.until(lambda: "provisioning" not in pbs.having("state")["cray1_40"], 120)
    pbs.end_jobs()
    pbs.sandbox("node 40 --mode quad_100")
    pbs.qmgr("unset node cray1_40 current_aoe")
    pbs.hup_mom()


def test_reservations(pbs):
    def reserve(seconds, host):
        start = time.strftime("%Y%m%d%H%M.%S", time.localtime(time.time() + seconds))
        said = pbs.as_user(f"pbs_rsub -R {start} -D 600 -I 5 -l select=1:ncpus=4:host={host}")
        assert said.endswith(" CONFIRMED")
        return said.partition(".")[0]

    later, now = reserve(3600, "cray1_8"), reserve(4, "cray1_9")
    try:
        assert "has not begun" in why(pbs, pbs.qsub(f"-q {later} -l select=1"))["reason"]
        job = pbs.qsub("-l select=1:ncpus=24:host=cray1_8 -l walltime=2:00:00")
        answer = why(pbs, job)
        assert answer["cause"] == "reservation" and later in answer["reason"]
        pbs.as_user(f"qalter -l walltime=30:00 {job}")
        starts(pbs, job)
        pbs.until(lambda: "RESV_RUNNING" in pbs.sh(f"pbs_rstat -f {now}"))
        answer = why(pbs, pbs.qsub("-l select=1:ncpus=24:host=cray1_9"))
        assert answer["cause"] == "reservation" and now in answer["reason"]
        starts(pbs, pbs.qsub(f"-q {now} -l select=1:ncpus=3"))
        assert why(pbs, pbs.qsub(f"-q {now} -l select=1:ncpus=3"))["cause"] == "nodes_busy"
    finally:
        pbs.end_jobs()
        pbs.sh(f"pbs_rdel {later} {now}")
        pbs.until(lambda: not pbs.sh("pbs_rstat"))


def test_prime_and_dedicated_time(pbs):
    def write(name, text):
        pbs.sh(f"printf '{text}' > \"$PBS_HOME/sched_priv/{name}\"")
        hup_scheduler(pbs)

    def clock(seconds, form):
        return time.strftime(form, time.localtime(time.time() + seconds))

    def dedicate(begin, end):
        write("dedicated_time", f"{clock(begin, '%m/%d/%Y %H:%M')} {clock(end, '%m/%d/%Y %H:%M')}\\n")

    pbs.sh('cd "$PBS_HOME/sched_priv"; cp -p holidays holidays.kept; cp -p dedicated_time dedicated_time.kept')
    pbs.site(queues={name: {"enabled": True, "started": True} for name in ("np_night", "p_day", "ded_big")})
    try:
        days = "".join(
            f"{day} {clock(-3600, '%H%M')} {clock(3600, '%H%M')}\\n" for day in ("weekday", "saturday", "sunday")
        )
        write("holidays", f"YEAR {clock(0, '%Y')}\\n{days}")
        answer = why(pbs, pbs.qsub("-q np_night"))
        assert answer["cause"] == "prime_time" and clock(3600, "%H:") in answer["suggestion"]
        starts(pbs, pbs.qsub("-q p_day -l walltime=10:00"))
        pbs("pbs_sched_config", settings={"backfill_prime": True, "prime_spill": "00:00:00"})
        job = pbs.qsub("-l walltime=3:00:00")
        answer = why(pbs, job)
        assert answer["cause"] == "prime_time"
        assert not pbs.sh(f"{answer['suggestion'].partition('with ')[2].rstrip('.')} {job}")
        starts(pbs, job)
        pbs("pbs_sched_config", settings={"backfill_prime": False})
        dedicate(1800, 7200)
        assert "only in dedicated time" in why(pbs, pbs.qsub("-q ded_big -l walltime=60"))["reason"]
        assert "when dedicated time begins" in why(pbs, pbs.qsub("-l walltime=1:00:00"))["reason"]
        starts(pbs, pbs.qsub("-l walltime=10:00"))
        pbs.end_jobs()
        dedicate(-600, 7200)
        assert "It is dedicated time" in why(pbs, pbs.qsub("-l walltime=60"))["reason"]
        starts(pbs, pbs.qsub("-q ded_big -l walltime=60"))
    finally:
        pbs.sh('cd "$PBS_HOME/sched_priv"; mv holidays.kept holidays; mv dedicated_time.kept dedicated_time')
        hup_scheduler(pbs)
