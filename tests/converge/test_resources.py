import os

import pytest
from driving import PbsError
from sandboxes import VERSIONS

EVERY_TYPE = {
    "a": ({"type": "string_array", "flag": "h"}, ["x", "y z"], "x,y z"),
    "s": ({"type": "string", "flag": "hr"}, 'say "hi"; #now', 'say "hi"; #now'),
    "n": ({"type": "long", "flag": "nh"}, "010", "10"),
    "z": ({"type": "size", "flag": "fh"}, "16GB", "16gb"),
    "f": ({"type": "float", "flag": "qnh"}, 0.123456, "0.1235"),
    "b": ({"type": "boolean", "flag": "hi"}, True, "True"),
}


@pytest.mark.parametrize("version", VERSIONS)
def test_every_type(box, pbs):
    pbs.converge(
        resources={name: spec for name, (spec, _, _) in EVERY_TYPE.items()} | {"tokens": {"type": "long", "flag": "q"}},
        vnodes=[{"names": "login1", "resources": {name: value for name, (_, value, _) in EVERY_TYPE.items()}}],
    )
    assert {name: box.vnodes()["login1"][name] for name in EVERY_TYPE} == {
        name: row[2] for name, row in EVERY_TYPE.items()
    }
    placed = pbs("pbs_info")["sched_config"]["resources"]
    assert set(placed) >= {*EVERY_TYPE, "vntype", "aoe", "hbmem"}
    assert "tokens" not in placed


def test_spelling_sends_no_write(box, pbs):
    pbs.site(resources={"z": {"type": "size", "flag": "nh"}}, vnodes=[{"nids": "8", "resources": {"z": "16GB"}}])
    requests = box.log("requests")
    assert not pbs.site(
        resources={"Z": {"type": "size", "flag": "hn"}}, vnodes=[{"nids": "8", "resources": {"Z": "16384mb"}}]
    )["changed"]
    assert box.log("requests") == requests


def test_sched_config_keeps_its_other_bytes_owner_and_mode(box, pbs, scheduler):
    before = b'# caf\xe9\r\n#resources: "old"\r\nby_queue:\ttrue  # x\r\nresources:\t"ncpus,mem,  vntype, aoe, hbmem"  # keep\r\nlast: 1'
    box.sched_config.write_bytes(before)
    box.sched_config.chmod(0o640)
    owner = 4321 if os.geteuid() == 0 else os.geteuid()
    os.chown(box.sched_config, owner, -1)
    old = box.sched_config.stat()
    pbs.converge(resources={"r": {"flag": "h"}}, sched_config={"by_queue": "True ALL"})
    new = box.sched_config.stat()
    assert box.sched_config.read_bytes() == before.replace(b'hbmem"', b'hbmem, r"')
    assert (new.st_mode, new.st_uid) == (old.st_mode, owner)
    assert new.st_ino != old.st_ino
    assert box.hups() == 1
    pbs.site(server_attributes={"comment": "other"})
    assert box.hups() == 1


def test_sched_config_keys(box, pbs):
    keys = {
        "node_sort_key": ["ncpus HIGH", '"mem LOW" prime'],
        "by_queue": {"prime": False},
        "round_robin": None,
        "prime_spill": "24:00:00",
    }
    pbs.converge(sched_config=keys)
    text = box.sched_config.read_text()
    assert (
        'by_queue: false prime\nstrict_ordering: false\tALL\nnode_sort_key: "ncpus HIGH"\nnode_sort_key: "mem LOW" prime\n'
        in text
    )
    assert "round_robin" not in text
    assert text.endswith("prime_spill: 24:00:00\n")


@pytest.mark.parametrize(("version", "created"), [("14.1.2", True), ("18.1.4", False)])
def test_hbmem_is_created_only_where_pbs_lacks_it(pbs, created):
    commands = pbs.converge(resources={"hbmem": {"type": "size", "flag": "nh"}})["commands"]
    assert ("create resource hbmem type = size, flag = hn" in commands) == created


@pytest.mark.parametrize("change", [{"state": "absent"}, {"type": "long"}])
def test_a_resource_in_use_needs_force(box, pbs, change):
    pbs.site(
        resources={"r": {"flag": "h"}},
        vnodes=[{"nids": "8-11", "resources": {"r": "7"}}],
        queues={"workq": {"default_chunk.r": "7"}},
    )
    with pytest.raises(PbsError, match=r"pbs_resources\.r.*vnodes cray1_\[8-11\]; queue workq \(default_chunk\.r\)"):
        pbs.site(resources={"r": change})
    assert len(box.having("r")) == 4
    pbs.converge(resources={"r": change | {"force": True}})
    assert not box.having("r")
    assert ("r" in pbs("pbs_info")["sched_config"]["resources"]) == ("type" in change)


def test_deleting_together_with_unsetting_needs_no_force(box, pbs):
    pbs.site(resources={"r": {"flag": "h"}}, vnodes=[{"nids": "8-11", "resources": {"r": "7"}}])
    variables = {"resources": {"r": {"state": "absent"}}, "vnodes": [{"nids": "8-11", "resources": {"r": None}}]}
    assert pbs.converge(**variables)["commands"] == ["delete resource r"]


def test_a_resource_that_a_job_asks_for(box, pbs):
    pbs.site(resources={"r": {"flag": "h"}})
    box.run("qsub", "-l", "select=1:r=x")
    with pytest.raises(PbsError, match=r"jobs ask for.*0\.sdb"):
        pbs.site(resources={"r": {"state": "absent", "force": True}})


@pytest.mark.parametrize("version", ["18.1.4"])
def test_a_flag_that_this_version_lacks(pbs):
    with pytest.raises(PbsError, match=r"pbs_resources\.r\.flag: PBS has the flag m from version 20"):
        pbs.site(resources={"r": {"flag": "m"}})
