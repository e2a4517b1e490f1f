import pytest
from driving import Local, PbsError
from sandboxes import VERSIONS, Sandbox

XEON, PHI = "8 9 10 11 20", "40 41 42 43 44 47"


@pytest.mark.parametrize("version", VERSIONS[1:])
@pytest.mark.parametrize("fence", ["priority", "sort_key", "queue", "strict"])
def test_taking_the_variable_away_undoes_it(box, pbs, fence):
    pbs.site()
    before = box.configuration()
    assert pbs.converge(xeon_phi={"fence": fence})["changed"]
    assert not pbs("pbs_config")["changed"]
    pbs.converge()
    assert box.configuration() == before


@pytest.mark.parametrize("version", VERSIONS[2:])
@pytest.mark.parametrize("fence", ["priority", "sort_key"])
def test_used_last(box, pbs, fence):
    box.qmgr("set node cray1_8 priority = -5", "set node cray1_41 priority = -7")
    pbs("pbs_sched_config", settings={"node_sort_key": "ncpus HIGH"})
    pbs.converge(xeon_phi={"fence": fence})
    order = pbs("pbs_request_info", request="-l vntype=cray_compute")["chunks"][0]["vnodes"]
    assert sorted(name[6:] for name in order[5:]) == PHI.split()
    assert box.having("Priority")["cray1_41"] == "-7"
    pbs.converge()
    assert box.having("Priority") == {"cray1_8": "-5", "cray1_41": "-7"}
    assert pbs("pbs_info")["sched_config"]["node_sort_key"] == "ncpus HIGH"


@pytest.mark.parametrize("version", VERSIONS[2:])
@pytest.mark.parametrize(
    ("request_", "nids"),
    [
        ("select=1", XEON + " login1"),
        ("select=1:vntype=cray_compute", XEON),
        ("select=4:aoe=quad_100", "40 41 42 47"),
        ("aoe=snc4_0", "43 44"),
        ("select=1:hbmem=1gb", PHI),
        ("select=1:hbmem=0:vntype=cray_compute", XEON),
        ("select=1:vntype=cray_compute_knl", "47"),
        ("select=1:host=CRAY1_41", "41"),
        ("nodes=cray1_41", "41"),
        ("select=1 -q knl", "47"),
        ("select=1+1:vntype=cray_login -q knl", "login1"),
    ],
)
def test_strict(box, pbs, reach, request_, nids):
    box.qmgr("set node cray1_47 resources_available.vntype = cray_compute_knl")
    pbs.site(
        xeon_phi={"fence": "strict"},
        queues={"knl": {"default_chunk.vntype": "cray_compute_knl", "enabled": True, "started": True}},
    )
    assert reach(request_) == nids


@pytest.mark.parametrize("version", VERSIONS[2:])
@pytest.mark.parametrize("default", [{"hbmem": "1gb"}, {"select": "2:hbmem=1gb"}])
def test_defaults_that_ask_for_xeon_phi(box, pbs, reach, default):
    opened = {"enabled": True, "started": True}
    queues = {"knl": opened | {"resources_default": default}, "route": opened | {"route_destinations": ["knl"]}}
    pbs.site(queues=queues)
    before = box.configuration()
    pbs.converge(xeon_phi={"fence": "strict"}, queues=queues)
    assert [reach(f"-q {name}") for name in queues] == [PHI, PHI]
    assert reach("select=1:vntype=cray_login -q route") == "login1"
    pbs.converge()
    assert box.configuration() == before


def test_a_limit_is_a_default_too(pbs, reach):
    pbs.converge(xeon_phi={"fence": "strict"}, queues={"workq": {"resources_max.hbmem": "16gb"}})
    assert (reach("ncpus=1"), reach("select=1:vntype=cray_compute")) == (PHI, XEON)


def test_the_sites_own_values_outlast_a_task_that_does_not_name_them(box, pbs):
    for count in (2, 4):
        pbs.converge(xeon_phi={"fence": "strict"}, queues={"workq": {"resources_default.select": f"{count}:hbmem=1gb"}})
    assert not pbs("pbs_config")["changed"]
    pbs.converge(xeon_phi={"fence": "sort_key"}, sched_config={"node_sort_key": "ncpus LOW"})
    assert not pbs("pbs_config")["changed"]
    pbs.converge()
    info = pbs("pbs_info")
    assert info["queues"]["workq"]["resources_default"] == {"select": "4:hbmem=1gb"}
    assert info["sched_config"]["node_sort_key"] == "ncpus LOW"


@pytest.mark.parametrize("version", VERSIONS[2:])
def test_a_queue_for_others_where_the_servers_default_is_xeon_phi(pbs, reach):
    queues = {"login": {"enabled": True, "started": True, "default_chunk.vntype": "cray_login"}}
    pbs.converge(xeon_phi={"fence": "strict"}, queues=queues, server_attributes={"default_chunk.xeon_phi": True})
    assert (reach("select=1"), reach("select=1 -q login")) == (PHI, "login1")


@pytest.mark.parametrize("version", ["18.1.4"])
def test_the_sort_key_turns_round_with_an_upgrade(box, pbs):
    fence = {"xeon_phi": {"fence": "sort_key"}}
    pbs.site(**fence)
    assert pbs("pbs_info")["sched_config"]["node_sort_key"][0] == "hbmem LOW"
    pbs("pbs_upgrade", step="prepare", **fence)
    box.control("upgrade", "23.06.06")
    pbs("pbs_upgrade", step="finish", **fence)
    assert pbs("pbs_info")["sched_config"]["node_sort_key"] == ["hbmem HIGH", "sort_priority HIGH"]


def test_queue(pbs, reach):
    pbs.converge(xeon_phi={"fence": "queue"})
    assert (reach("select=1:vntype=cray_compute"), reach("select=1:vntype=cray_compute -q xeon_phi")) == (XEON, PHI)
    assert reach("select=2+1:vntype=cray_login -q xeon_phi") == "login1"
    for request in ("select=1:xeon_phi=true", "aoe=quad_100", "nodes=1#xeon_phi"):
        assert "submit with -q xeon_phi" in reach(request)
    assert pbs("pbs_request_info", request="select=1:hbmem=1gb")["suggestion"] == "select=1:hbmem=1gb -q xeon_phi"


def test_changing_the_fence_leaves_nothing_of_the_old_one(box, pbs):
    pbs.site()
    before = box.configuration()
    for fence in ("queue", "strict", "priority", "sort_key", "none"):
        pbs.converge(xeon_phi={"fence": fence})
    assert box.configuration() == before


def test_waiting_jobs_keep_what_they_need(box, pbs):
    pbs.site()
    before = box.configuration()
    pbs.site(xeon_phi={"fence": "queue"})
    job = box.run("qsub", "-q", "xeon_phi").strip()
    assert len(pbs.converge()["notes"]) >= 2 and len(box.having("xeon_phi")) == 6
    box.run("qdel", job)
    pbs.converge()
    assert box.configuration() == before


@pytest.mark.parametrize("version", ["14.1.2"])
def test_a_fence_can_be_undone_after_an_upgrade(box, pbs):
    fence = {"xeon_phi": {"fence": "priority"}}
    pbs.site(**fence)
    pbs("pbs_upgrade", step="prepare", **fence)
    box.control("upgrade", "18.1.4")
    pbs("pbs_upgrade", step="finish", **fence)
    assert len(box.having("Priority")) == 6
    pbs.converge()
    assert not box.having("Priority")


class TestRetire:
    @pytest.fixture(params=VERSIONS[2:])
    def box(self, tmp_path, request):
        box = Sandbox(tmp_path, request.param, xeon="8-9", xeon_phi="40-41")
        box.qmgr(
            "set node cray1_40,cray1_41 resources_available.vntype = cray_compute_knl",
            "set node cray1_41 resources_available.vntype += green",
            "create queue knl queue_type = execution, enabled = true, started = true, default_chunk.vntype = cray_compute_knl",
        )
        Local.of(box).site()
        return box

    @pytest.mark.parametrize("add_vntype", [False, True])
    def test_every_vntype_selects_the_same_nodes(self, box, pbs, reach, add_vntype):
        vntypes = ("cray_compute", "cray_compute_knl", "cray_login", "green")
        requests = [
            f"{form}vntype={vntype}{queue}"
            for vntype in vntypes
            for form in ("", "select=1:")
            for queue in ("", " -q knl")
        ] + ["-q knl"]
        before = [reach(request) for request in requests]
        for select in ("2:vntype=cray_compute_knl", "1:vntype=cray_compute"):
            box.run("qsub", "-l", f"select={select}")
        box.run("qsub", "-q", "knl")
        pbs("pbs_retire_vntype", add_vntype=add_vntype)
        assert [reach(request) for request in requests] == before
        assert box.having("vntype")["cray1_41"] == "cray_compute,green" + ",cray_compute_xeon_phi" * add_vntype
        jobs = "\n".join(line for line in box.run("qstat", "-f").splitlines() if "Submit_arguments" not in line)
        assert "cray_compute_knl" not in jobs + box.qmgr("print server")
        assert "schedselect = 1:vntype=cray_compute:xeon_phi=False" in jobs
        assert not pbs("pbs_retire_vntype", add_vntype=add_vntype)["changed"] and not pbs.site()["changed"]

    def test_it_refuses_to_change_what_a_vntype_selects(self, box, pbs):
        box.qmgr("set node cray1_8 resources_available.vntype += green")
        with pytest.raises(PbsError, match="vntype=green would no longer reach cray1_41"):
            pbs("pbs_retire_vntype")

    def test_going_back_names_the_converted_jobs(self, box, pbs):
        box.run("qsub", "-l", "select=2:vntype=cray_compute_knl")
        snapshot = pbs("pbs_retire_vntype")["snapshot"]
        assert "Jobs 0.sdb can no longer run" in str(pbs("pbs_restore", src=snapshot)["notes"])

    def test_the_translation_can_be_ended(self, pbs, reach):
        pbs("pbs_retire_vntype")
        pbs.converge(xeon_phi={"fence": "strict", "legacy_vntype": False})
        assert reach("vntype=cray_compute_knl").startswith("never")
        assert reach("select=1 -q knl") == "40 41"

    def test_a_converted_queue_keeps_its_nodes_when_the_fence_goes(self, box, pbs, reach):
        pbs("pbs_retire_vntype")
        assert "the settings of queue knl" in str(pbs.converge(xeon_phi={"legacy_vntype": False})["notes"])
        assert (reach("-q knl"), reach("vntype=cray_compute")) == ("40 41", "8 9 40 41")
        pbs.converge(queues={"knl": {"default_chunk.xeon_phi": None}})
        pbs.converge()
        assert not box.having("xeon_phi")

    def test_a_job_wide_default_is_converted_too(self, box, pbs, reach):
        box.qmgr("set queue workq resources_default.vntype = cray_compute_knl")
        pbs("pbs_retire_vntype")
        assert not pbs.site()["changed"]
        assert (reach("-l ncpus=2"), reach("-l vntype=cray_compute")) == ("40 41", "8 9")

    def test_a_server_default_is_converted_too(self, box, pbs, reach):
        box.qmgr("set server default_chunk.vntype = cray_compute_knl")
        pbs("pbs_retire_vntype")
        assert not pbs.site()["changed"]
        assert (reach("select=1"), reach("select=1:vntype=cray_compute")) == ("40 41", "8 9")


@pytest.mark.parametrize("version", ["13.0.406"])
def test_13_gets_only_the_fences_that_need_no_hook(pbs):
    with pytest.raises(PbsError, match="none of ours is installed on PBS Pro 13"):
        pbs.site(xeon_phi={"fence": "strict"})
    assert pbs.converge(xeon_phi={"fence": "priority"})["changed"]
