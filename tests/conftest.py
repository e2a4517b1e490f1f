import subprocess
import time

import pytest
from driving import Local
from hook_running import python  # noqa: F401
from hypothesis import HealthCheck, settings
from sandboxes import SAMPLES, Sandbox

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def version():
    return "23.06.06"


@pytest.fixture
def box(tmp_path, version):
    """The recorded machine: Xeon 8-11 and 20, Xeon Phi 40-44 and 47; 12 and 45 down, 13 and 46 interactive."""
    box = Sandbox.recorded_machine(tmp_path / "box", version)
    (box.root / "requests.log").unlink()
    yield box
    box.end_daemons()
    assert not [line for line in box.log("database") if "HARM" in line]
    assert not [line for line in box.log("hooks") if "Traceback" in line]


@pytest.fixture
def pbs(box):
    return Local.of(box)


@pytest.fixture
def scheduler(box):
    process = subprocess.Popen([box.root / "bin" / "pbs_sched"])
    while not (box.home / "sched_priv" / "sched.lock").exists():
        time.sleep(0.01)
    yield process
    process.kill()
    process.wait()


@pytest.fixture
def samples():
    if not SAMPLES.is_dir():
        pytest.skip("the public samples are not beside the checkout")
    return SAMPLES
