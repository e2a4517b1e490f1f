import subprocess

import pytest
from hook_running import installed, run_hook


@pytest.mark.parametrize(
    ("change", "host", "hups"),
    [
        ("8 --state up", "login1", False),
        ("8 --state down", "login1", True),
        ("12 --state up", "login1", True),
        ("9 --state down", "login1", False),
        ("8 --state down", "login2", False),
    ],
)
def test_it_hups_the_mom_only_when_nids_differ(box, pbs, python, change, host, hups):
    pbs.site(vnodes=[{"nids": "8-10", "add": {"vntype": "blue"}}, {"nids": "9", "attributes": {"state": "offline"}}])
    box.control("node", *change.split())
    with subprocess.Popen(["sleep", "60"]) as mom:
        (box.home / "mom_priv/mom.lock").write_text(f"{mom.pid}\n")
        given = {"event": {}, "host": host, "conf": box.conf}
        assert run_hook(python, installed(box, "hpcops_inventory_check"), **given)["accepted"]
        mom.terminate()
        assert (mom.wait() == -1) == hups
