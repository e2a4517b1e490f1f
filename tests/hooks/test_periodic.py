"""No way out of a periodic hook lets its fork write to the database."""

import json
import os
import time

import pytest
from driving import product
from hook_running import installed, run_hook
from sandboxes import ROOT

MOVER = "hpcops_fabric_mover"
FABRICS = {"fabrics": {"ib": {"nids": "8-11"}, "opa": {"nids": "40-44"}}}


@pytest.fixture
def tick(box, python):
    def run(body, kind="periodic"):
        (box.root / "body.py").write_bytes(body)
        conf = {"PBS_HOME": str(box.home), "PBS_EXEC": str(box.root)}
        return run_hook(python, box.root / "body.py", event={"type": kind}, vnodes={"n1": {}}, conf=conf)

    return run


@pytest.mark.parametrize("fault", ["pass", "1 / 0", "raise KeyboardInterrupt", "raise SystemExit"])
def test_the_mover(box, pbs, tick, fault):
    pbs.site(**FABRICS)
    body = installed(box, MOVER).read_bytes().replace(b"    waiting = [", f"    {fault}\n    waiting = [".encode())
    outcome = tick(body)
    assert (outcome["left_by"], outcome["code"]) == ("exit", 0)
    assert ("ZeroDivisionError" in str(outcome["log"])) == ("/" in fault)
    assert tick(body, "queuejob")["left_by"] == "its end"


def test_the_bulk_hook(box, tick):
    box.add_hook("hpcops_bulk", "periodic")
    (box.home / "hpcops").mkdir()
    ticket = box.home / "hpcops/ticket"
    settings = {"name": "hpcops_bulk", "ticket": str(ticket), "deadline_seconds": 60}
    body = product("hooks.render").render(
        settings | {"writes": [("n1", [("Priority", "long", 1)])]}, "apply/hook_code/bulk.py"
    )
    assert tick(body)["left_by"] == "exit"
    ticket.write_text(str(os.getpid()))
    # A fork from before the ticket belongs to an earlier hook of this name.
    ticket.with_suffix(".uptime").write_text("99999999999.0 0")
    assert tick(body)["left_by"] == "exit" and ticket.exists()
    ticket.with_suffix(".uptime").write_text("0.0 0")
    assert [tick(body)["left_by"] for _ in range(2)] == ["accept", "exit"]
    # A period that overlaps the working one must not say that the work is over.
    over, worker = ticket.with_suffix(".over"), ticket.with_suffix(".worker")
    over.unlink()
    worker.write_text(str(os.getpid()))
    assert tick(body)["left_by"] == "exit" and not over.exists()
    ticket.write_text("999999999")
    assert tick(body)["left_by"] == "exit" and box.hook("hpcops_bulk")
    os.utime(installed(box, "hpcops_bulk"), (time.time() - 61,) * 2)
    assert tick(body)["left_by"] == "exit" and not box.hook("hpcops_bulk")


def test_the_mover_of_version_0_1_is_replaced_first_and_never_comes_back(box, pbs):
    pbs.site(**FABRICS)
    safe = installed(box, MOVER).read_bytes()
    released = json.loads((ROOT / "tests/released/hooks.json").read_text())[MOVER]
    assert "event.reject" in released
    box.run("qmgr", "-c", f"import hook {MOVER} application/x-python default -", stdin=released)
    pbs("pbs_snapshot", dest="saved")
    result = pbs.converge(resources={"r": {}}, **FABRICS)
    assert result["commands"][0] == f"import hook {MOVER} application/x-python base64 -"
    pbs("pbs_undo", run=result["run"])
    pbs("pbs_restore", src="saved")
    assert installed(box, MOVER).read_bytes().partition(b"end of settings")[2] == safe.partition(b"end of settings")[2]
