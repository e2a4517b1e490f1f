"""No one's text can stop a playbook, pose as an attribute or a job, or reach a snapshot."""

import tarfile
from pathlib import Path

import pytest
from driving import Local, PbsError, product
from hostile import COMMENTS, JOB_TEXTS
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st
from sandboxes import RECORDINGS, Sandbox, recording

RECORDED = ("14.1.2", "18.1.4", "23.06.06")
# Lines that real servers printed, in any order, among other characters.
LINES = sorted(
    {
        line
        for version in RECORDED
        for entry in recording(f"{version}/text.jsonl")
        for line in entry.get("stdout", "").split("\n")
        if len(line) < 60
    }
)
TEXTS = st.lists(st.sampled_from(LINES) | st.text('\t\r ,=\\"#é', max_size=4), min_size=1, max_size=12).map(
    lambda lines: "token\n" + "\n".join(lines) + "\ntoken"
)


@pytest.fixture(scope="module", params=RECORDED)
def cluster(request, tmp_path_factory):
    return Sandbox(tmp_path_factory.mktemp("box"), request.param, hosts="n[1-3]")


@settings(max_examples=8, phases=[Phase.explicit, Phase.generate])
@given(TEXTS)
@example(COMMENTS[0])
@example(COMMENTS[2])
def test_a_vnodes_comment(cluster, text):
    pbs = Local.of(cluster)
    cluster.run("pbsnodes", "-C", "x", "n2", "n3")
    plain = pbs("pbs_info", gather=["vnodes"])["vnodes"]
    text = text.replace("'", "").replace("é", "")
    cluster.run("qmgr", "-c", f"set node n2,n3 comment = '{text}'")
    expected = plain | {name: plain[name] | {"comment": text} for name in ("n2", "n3")}
    assert pbs("pbs_info", snapshot=pbs("pbs_snapshot")["snapshot"])["vnodes"] == expected


@settings(max_examples=8, phases=[Phase.explicit, Phase.generate])
@given(TEXTS)
@example(JOB_TEXTS[0])
@example(JOB_TEXTS[1])
@example(JOB_TEXTS[2])
def test_a_jobs_arguments_and_variables(cluster, text):
    cluster.run("qdel", *cluster.run("qselect").split())
    jobs = [
        cluster.run("qsub", "-l", "select=2", *more).strip() for more in (["--", "echo", text], ["-v", f"T={text}"])
    ]
    saved = Path(Local.of(cluster)("pbs_snapshot")["snapshot"])
    found = product("read.snapshot").Snapshot(saved).state.jobs
    assert b"token" not in (saved / "job/qstat_f.out").read_bytes() and list(found) == jobs
    assert {(job["job_state"], job["schedselect"]) for job in found.values()} == {("Q", "2:ncpus=1")}


@pytest.mark.parametrize("comment", COMMENTS)
@pytest.mark.parametrize("version", RECORDED[1:])
def test_the_servers_a_queues_and_the_schedulers_comment(box, pbs, comment):
    def with_comment(text):
        for target in ("server", "queue workq", "sched"):
            box.run("qmgr", "-c", f"set {target} comment = '{text}'")
        info = pbs("pbs_info")
        return [each.pop("comment") for each in (info["server"], info["queues"]["workq"], info["sched"])], info

    assert with_comment(comment) == ([comment] * 3, with_comment("x")[1])


@pytest.mark.parametrize("version", RECORDED)
def test_what_real_servers_printed(tmp_path, version):
    answers = {
        entry["file"]: entry["stdout"].encode() for entry in recording(f"{version}/text.jsonl") if "file" in entry
    }
    fields = product("read.vnode_fields").as_listing(answers.pop("fields"), b"~RANDOM", b"")
    assert {vnode["comment"] for vnode in product("read.listings").parse_vnodes(fields).values()} == {COMMENTS[2][:79]}
    workload = product("read.workload")
    ids = answers.pop("ids").split()
    jobs = workload.kept(answers["job/qstat_f.out"].split(b"\n"), workload.JOBS, ids)
    assert b"token" not in jobs and jobs.count(b"Job Id") == jobs.count(b"select = 2\n") == len(ids)
    if "job_fields" in answers:
        assert workload.kept(workload.listing_of_fields(answers.pop("job_fields")).split(b"\n"), workload.JOBS) == jobs
    # As PBS's own pbs_snapshot would have saved them.
    for path, data in answers.items():
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_bytes(data)
    state = product("read.snapshot").Snapshot(tmp_path).state
    assert state.vnodes["login1"]["comment"] == COMMENTS[0] and state.server["comment"] == COMMENTS[3]
    assert state.version.text == version and list(state.queues) == ["workq"]
    assert len(state.reservations) == 1 and "token" not in str(state.reservations)


@pytest.mark.parametrize("version", ["14.1.2"])
def test_a_request_that_cannot_be_told_from_its_account_is_named(box, pbs):
    account = "x\n    Resource_List.select = 1\n    schedselect = 1\n    Variable_List = x"
    job = box.run("qsub", "-l", "select=2", "-A", account).strip()
    result = pbs.site(fabrics={"ib": {"nids": "8-11"}})
    assert f"Jobs {job} have text that looks like attributes" in str(result["notes"]) and "qalter" not in str(
        result["commands"]
    )


@pytest.mark.parametrize("version", ["14.1.2", "23.06.06"])
def test_no_environment_leaves_the_host(box, pbs):
    box.run("qsub", "-v", "T=" + "secret," * 10_000)
    shell, replies = product("shell"), []
    run = shell.Shell.run
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shell.Shell, "run", lambda *args: replies.append(run(*args)) or replies[-1])
        pbs("pbs_snapshot")
    assert "Job_Owner" in str(replies) and "secret" not in str(replies)


def test_a_huge_file_in_a_tarball_is_refused_unread(tmp_path):
    with tarfile.open(tmp_path / "s.tar", "w") as tarball:
        tarball.add(RECORDINGS / "14.1.2/snapshot/server", "s/server")
        huge = tarfile.TarInfo("s/job/qstat_f.out")
        huge.size = 900 << 20
        tarball.fileobj.write(huge.tobuf())
    with pytest.raises(PbsError, match=r"qstat_f\.out .* has 900 MiB, and the limit is 512 MiB"):
        Local(tmp_path)("pbs_info", snapshot="s.tar")
