"""Why a job is not running. tests/real has each cause with a real job."""

import pytest
from driving import PbsError, playbook

NOW = "2027-03-01T10:00:00"  # a Monday
RESERVATION = """Resv ID: R5.sdb
Reserve_Name = NULL
reserve_state = {}
reserve_start = Mon Mar  1 12:00:00 2027
reserve_end = Mon Mar  1 14:00:00 2027
queue = R5
resv_nodes = (cray1_9:ncpus=4)
"""


class Saved:
    """A snapshot of the sandbox, to which jobs are added as qstat shows them."""

    def __init__(self, pbs):
        self.pbs, self.jobs, self.files = pbs, [], {"scheduler/local_time.out": NOW}

    def add(self, select="1:ncpus=1", listed=(), late=(), **early):
        first = {"Job_Name": "job", "Job_Owner": "alice@login1", "job_state": "Q", "queue": "workq"} | early
        listed = {f"Resource_List.{name}": text for name, text in dict(listed).items()} | {"schedselect": select}
        rows = first | listed | {"Variable_List": "A=1", "egroup": "physics"} | dict(late)
        self.jobs.append(
            f"Job Id: {len(self.jobs)}.sdb\n" + "".join(f"    {key} = {text}\n" for key, text in rows.items())
        )
        return len(self.jobs) - 1

    def ask(self, job):
        directory = self.pbs.path(self.pbs("pbs_snapshot", dest="saved")["snapshot"])
        for path, text in (self.files | {"job/qstat_f.out": "\n".join(self.jobs)}).items():
            (directory / path).write_text(text)
        return self.pbs("pbs_request_info", snapshot="saved", job=job)


@pytest.fixture
def saved(pbs):
    return Saved(pbs)


def test_its_own_causes(saved):
    running = saved.add(job_state="R")
    causes = {
        running: ("running", "It is running.", ""),
        saved.add(job_state="H", Hold_Types="uo"): (
            "hold",
            "It is held by its owner and an operator.",
            "qrls -h uo 1.sdb",
        ),
        saved.add(job_state="H", depend="afterok:0.sdb@sdb", Hold_Types="s"): (
            "dependency",
            "It waits for 0.sdb (R) to end well.",
            "qrls -h s 2.sdb",
        ),
        saved.add(job_state="W", Execution_Time="Tue Mar  2 10:00:00 2027"): (
            "start_time",
            "before Tue Mar  2",
            "qalter -a",
        ),
        saved.add(job_state="S"): ("suspended", "It is suspended.", "qsig -s resume 4.sdb"),
        saved.add("1:ncpus=65"): ("never", "the most is 64", ""),
        saved.add(): ("unknown", "Its nodes are free", "see its comment"),
    }
    for job, (cause, reason, suggestion) in causes.items():
        answer = saved.ask(job)
        assert answer["cause"] == cause and reason in answer["reason"] and suggestion in answer["suggestion"], answer


def test_all_causes_come_in_order_beside_the_schedulers_own(box, saved):
    box.qmgr("set queue workq started = false", "set server scheduling = false")
    saved.files["scheduler/stopped"] = ""
    late = {"comment": "Not Running: Queue not started.", "estimated.start_time": "Mon Mar  1 11:00:00 2027"}
    answer = saved.ask(saved.add("1:ncpus=65", {"select": "1:ncpus=65"}, late, job_state="H", Hold_Types="u"))
    assert [each["cause"] for each in answer["causes"]] == [
        "hold",
        "queue_stopped",
        "scheduling_off",
        "no_scheduler",
        "never",
    ]
    assert (answer["verdict"], answer["comment"], answer["estimated_start"]) == ("never", *late.values())


def test_a_run_limit_says_who_uses_how_much(box, saved):
    box.qmgr('set server max_run_res.ncpus = "[g:PBS_GENERIC=10]"')
    saved.add("1:ncpus=4", {"ncpus": 4}, job_state="R", Job_Owner="bob@login1")
    saved.add("1:ncpus=2", {"ncpus": 2}, {"array_state_count": "Queued:0 Running:2 Exiting:0"}, job_state="B")
    answer = saved.ask(saved.add("1:ncpus=3"))
    assert answer["reason"] == (
        "max_run_res.ncpus of the server allows group physics ncpus=10. Running jobs have 8. The job asks for 3."
    )
    assert "0.sdb, 1.sdb" in answer["suggestion"] and saved.ask(saved.add("1:ncpus=2"))["cause"] == "unknown"
    assert "can never start" in saved.ask(saved.add("1:ncpus=11"))["suggestion"]


def test_prime_and_dedicated_time(pbs, saved):
    pbs.site(queues={name: {"enabled": True, "started": True} for name in ("np_night", "p_day")})
    saved.files["sched_priv/holidays"] = (
        "YEAR 2027\nweekday 0600 1730\nsaturday none all\n* a comment\n61 Mar 2 A holiday\n"
    )
    night, day = (saved.add(listed={"walltime": "01:00:00"}, queue=name) for name in ("np_night", "p_day"))
    assert (saved.ask(night)["suggestion"], saved.ask(day)["cause"]) == ("That begins at 2027-03-01 17:30.", "unknown")
    saved.files["scheduler/local_time.out"] = "2027-03-01T18:00:00"
    assert saved.ask(day)["suggestion"] == "That begins at 2027-03-03 06:00."
    saved.files["sched_priv/dedicated_time"] = "# from, to\n03/01/2027 18:30 03/01/2027 20:00\n"
    answer = saved.ask(night)
    assert answer["cause"] == "dedicated_time" and "qalter -l walltime=00:29:00" in answer["suggestion"]


def test_reservations(saved):
    long, short = (saved.add("1:ncpus=1:host=cray1_9", {"walltime": time}) for time in ("03:00:00", "01:00:00"))
    inside, too_large = (saved.add(f"1:ncpus={ncpus}", queue="R5") for ncpus in (4, 5))
    saved.files["reservation/pbs_rstat_f.out"] = RESERVATION.format("RESV_CONFIRMED")
    assert [saved.ask(job)["cause"] for job in (long, short, inside)] == ["reservation", "unknown", "reservation"]
    saved.files["reservation/pbs_rstat_f.out"] = RESERVATION.format("RESV_RUNNING")
    assert [saved.ask(job)["cause"] for job in (inside, too_large)] == ["unknown", "never"]


def test_nodes_and_the_groups_of_all_jobs(box, saved):
    box.qmgr('set node cray1_8 state = offline, comment = "bad DIMM"')
    box.control("state", "cray1_9", "job-exclusive")
    box.control("state", "cray1_40", "provisioning")
    for nid in (8, 9, 9, 40):
        saved.add(f"1:ncpus=1:host=cray1_{nid}")
    saved.add(job_state="R")
    groups = saved.ask("all")["groups"]
    assert [(group["cause"], group["jobs"]) for group in groups] == [
        ("nodes_busy", ["1.sdb", "2.sdb"]),
        ("nodes_offline", ["0.sdb"]),
        ("nodes_provisioning", ["3.sdb"]),
    ]
    assert "cray1_8: offline (bad DIMM)" in groups[1]["reason"]


def test_a_comment_that_a_variable_imitates_is_not_shown(saved):
    job = saved.add(late={"Submit_arguments": "-v A=\n    comment = token", "comment": "Not Running"})
    assert saved.ask(job)["comment"] == ""


def test_the_playbook_on_a_live_complex(box, pbs):
    box.run("qsub", "-h")
    for variables in ({"pbs_job": 0}, {"pbs_request": 0}):
        assert "0.sdb: hold: It is held by its owner" in playbook("explain", box.root / "inventory.yml", **variables)
    for options, message in (
        ({"job": 7}, "no job 7 is queued"),
        ({"job": "x y"}, "is not a job's id"),
        ({"job": 0, "request": "-V"}, "not both"),
    ):
        with pytest.raises(PbsError, match=message):
            pbs("pbs_request_info", **options)
