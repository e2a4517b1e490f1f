import os
import subprocess
import time

import pytest
from sandboxes import Sandbox


@pytest.fixture
def box(tmp_path, version):
    """The server knows n1 and n2. MoMs run there and on n3."""
    box = Sandbox(tmp_path / "box", version, hosts="n[1-2]", moms=["n1", "n2", "n3"])
    yield box
    box.end_daemons()
    assert not [line for line in box.log("database") if "HARM" in line]
    assert not [line for line in box.log("hooks") if "Traceback" in line]


@pytest.fixture
def mom(box, pbs, mom_priv):
    subprocess.run([box.root / "bin" / "pbs_mom"], env=os.environ | {"PBS_CONF_FILE": mom_priv.parent / "pbs.conf"})
    while not (mom_priv / "mom.lock").exists():
        time.sleep(0.01)
    pbs.groups["pbs_mom"] = ["n1", "n2", "n3"]
    return pbs.on_mom("n1")


@pytest.fixture
def mom_priv(box):
    return box.root / "moms" / "n1" / "mom_priv"


@pytest.fixture
def sched_priv(box):
    return box.home / "sched_priv"
