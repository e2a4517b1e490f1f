import pytest
from sandboxes import RECORDINGS, Sandbox


@pytest.fixture
def box(tmp_path):
    """The recorded 14.1.2 site, with scheduling on."""
    box = Sandbox(tmp_path / "box", "", snapshot=RECORDINGS / "14.1.2" / "snapshot")
    box.qmgr("set server scheduling = true")
    (box.root / "requests.log").unlink()
    return box


@pytest.fixture
def prepare(pbs):
    return lambda **options: pbs("pbs_upgrade", step="prepare", **options)


@pytest.fixture
def finish(pbs):
    return lambda **options: pbs("pbs_upgrade", **{"step": "finish", "inventory_seconds": 0, "xeon_phi": {}} | options)


@pytest.fixture
def scheduling(box):
    return lambda: "scheduling = True" in box.qmgr("list server scheduling")
