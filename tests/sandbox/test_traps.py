"""The sandbox has the traps of a real server, so that the other tests would fail on them."""

import time

import pytest
from sandboxes import Sandbox


@pytest.mark.parametrize(("version", "is_harmful"), [("18.1.4", False), ("23.06.06", True)])
def test_a_periodic_hook_that_rejects(tmp_path, version, is_harmful):
    box = Sandbox(tmp_path, version, hosts="n1")
    box.add_hook("h", "periodic", "import pbs\npbs.event().reject()\n")
    box.qmgr("set hook h freq = 1")
    time.sleep(1.1)
    box.vnodes()
    assert ("HARM" in str(box.log("database"))) == is_harmful


@pytest.mark.parametrize(("version", "keeps_limit", "state"), [("18.1.4", True, "free"), ("23.06.06", False, "free")])
def test_a_deleted_resource(tmp_path, version, keeps_limit, state):
    box = Sandbox(tmp_path, version, hosts="n1")
    box.qmgr('set server max_run = "[u:a=1]"', "set node n1 state += offline", "create resource r", "delete resource r")
    assert "max_run" in box.qmgr("print server") and box.having("state") == {"n1": "offline"}
    box.control("restart")
    assert ("max_run" in box.qmgr("print server"), box.having("state")["n1"]) == (keeps_limit, state)


@pytest.mark.parametrize(("change", "runs"), [("-= offline", False), ("+= offline", False), ("= free", True)])
def test_the_state_of_a_vnode_that_is_down(box, change, runs):
    box.control("state", "cray1_41", "down", "offline")
    box.qmgr(f"set node cray1_41 state {change}")
    assert ("Could not connect to Mom" not in box.call("qrun", box.run("qsub").strip()).stderr) == runs
