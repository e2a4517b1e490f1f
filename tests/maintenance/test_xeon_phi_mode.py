import pytest
from driving import Cut, PbsError, playbook

QUICK = {"poll_seconds": 0.02, "timeout_seconds": 30}


@pytest.fixture
def boot(pbs):
    def run(nids="40-44", mode="snc4_0", check=False, **more):
        return pbs("pbs_xeon_phi_mode", check, select={"nids": nids}, mode=mode, xeon_phi=QUICK, **more)

    return run


def reboots(box):
    return [line for line in box.log("capmc") if line.startswith("node_reinit")]


def out_of_service(box):
    return [name for name, state in box.having("state").items() if "offline" in state or "down" in state]


@pytest.mark.parametrize("version", ["18.1.4", "23.06.06"])
def test_it_boots_those_in_another_mode(box, pbs, boot):
    box.qmgr('set node cray1_41 comment = "rack 7"')
    before = box.configuration()
    planned = boot(check=True)
    assert (planned["changed"], planned["booted"], box.configuration(), reboots(box)) == (True, "40-42", before, [])
    assert "~ nids 40-42: reboot into snc4_0" in planned["diff"]
    result = boot()
    assert (result["booted"], result["unchanged"], reboots(box)) == ("40-42", "43-44", ["node_reinit --nids 40-42"])
    assert not boot()["changed"] and not pbs.converge()["notes"]
    box.control("restart")
    assert [box.having("current_aoe")[f"cray1_{nid}"] for nid in (40, 41, 42, 47)] == ["snc4_0"] * 3 + ["quad_100"]
    assert not out_of_service(box) and "3 are booting" in " ".join(pbs.said)


def test_a_node_is_kept_from_new_jobs_and_booted_when_its_own_have_ended(box, pbs, boot):
    job, seen = box.run("qsub").strip(), []
    box.run("qrun", "-H", "(cray1_41:ncpus=1)", job)

    def end_it_later(script):
        if len(box.log("boots")) == 2 and not seen:
            seen.append((out_of_service(box), box.having("comment")["cray1_41"]))
            box.run("qdel", job)
        return script

    pbs.tamper = end_it_later
    assert boot()["booted"] == "40-42" and reboots(box) == ["node_reinit --nids 40,42", "node_reinit --nids 41"]
    assert "cray1_41" in seen[0][0] and "waits for its jobs" in seen[0][1] and not box.having("comment")


def test_what_it_cannot_have_is_named_and_left_as_it_was(box, boot):
    box.run("qrun", "-H", "(cray1_41:ncpus=1)", box.run("qsub").strip())
    box.qmgr('set node cray1_42 state = offline, comment = "bad DIMM"')
    with pytest.raises(PbsError) as error:
        boot(wait_seconds=0)
    assert "nids 41: it has the jobs 0.sdb" in str(error.value) and "nids 42: it is offline for another" in str(
        error.value
    )
    assert (error.value.result["booted"], out_of_service(box), list(box.having("comment"))) == (
        "40",
        *[["cray1_42"]] * 2,
    )


def test_a_node_that_fails_stays_out_and_the_next_run_recovers_it(box, boot):
    box.qmgr('set node cray1_41 comment = "rack 7"')
    box.control("fault", "boot", "wrong_numa", "--nids=41")
    with pytest.raises(PbsError, match=r"nids 41: .*came back in another mode"):
        boot()
    assert out_of_service(box) == ["cray1_41"] and "failed provisioning: " in box.having("comment")["cray1_41"]
    box.control("fault", "boot")
    assert boot()["booted"] == "41" and not out_of_service(box) and box.having("comment") == {"cray1_41": "rack 7"}


@pytest.mark.parametrize("version", ["18.1.4", "23.06.06"])
@pytest.mark.parametrize(("mode", "key"), [("quad_100", "returned"), ("a2a_0", "booted")])
def test_it_is_the_recovery_from_a_failed_provision(box, pbs, boot, mode, key):
    pbs.site(xeon_phi={"modes": "all"} | QUICK)
    box.control("fault", "node_reinit", "exit", "--times=1")
    assert "requeued" in box.call("sandbox", "provision", "cray1_41", "a2a_0").stdout
    assert boot("41", mode)[key] == "41" and not out_of_service(box) and not box.having("comment")
    box.run("qrun", "-H", "(cray1_41:ncpus=1)", box.run("qsub").strip())
    assert box.having("current_aoe")["cray1_41"] == mode


@pytest.mark.parametrize("is_done_first", [False, True])
def test_a_run_that_is_cut_at_any_point_is_finished_by_the_next(box, pbs, boot, is_done_first):
    def cut(script):
        if "claim" in script or ("/capmc" in script and "capabilities" not in script):
            writes.append(script)
            if len(writes) == at:
                if is_done_first:
                    pbs.run_script(script)
                raise Cut
        return script

    modes, at = ["a2a_0", "quad_100"], 0
    while True:
        at, writes, boots, mode = at + 1, [], len(box.log("boots")), modes[at % 2]
        pbs.tamper = cut
        try:
            boot("40-41", mode)
            break
        except Cut:
            pbs.tamper = lambda script: script
        boot("40-41", mode)
        assert len(box.log("boots")) == boots + 2 and not out_of_service(box) and not box.having("comment"), at
        assert [box.having("current_aoe")[name] for name in ("cray1_40", "cray1_41")] == [mode] * 2
    assert at > 10


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"mode": "quad100"}, "did you mean quad_100"),
        ({"nids": "8-9"}, "selects no Xeon Phi node"),
        ({"nids": "400"}, "ALPS does not know nids 400"),
    ],
)
def test_mistakes(box, boot, given, message):
    with pytest.raises(PbsError, match=message):
        boot(**given)
    assert not box.log("requests")


def test_when_the_cray_cannot_be_asked_nothing_is_changed(box, boot):
    box.control("fault", "cnselect", "exit")
    with pytest.raises(PbsError, match=r"Nothing was changed.*cannot connect to the service database"):
        boot()
    assert not box.log("requests")


def test_the_playbook_boots_a_node_that_was_just_added(box):
    box.control("node", "48")
    box.control("hup")
    variables = {"pbs_select": {"names": "cray1_48"}, "pbs_mode": "hemi_25", "pbs_xeon_phi": QUICK}
    assert "nids 48: reboot into hemi_25" in playbook(
        "xeon_phi_mode", box.root / "inventory.yml", "--diff", **variables
    )
    assert box.having("current_aoe")["cray1_48"] == "hemi_25"
