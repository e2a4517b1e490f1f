"""Runs a hook's body under the sandbox's stand-in for the pbs module, with each Python that PBS may embed."""

import functools
import glob
import json
import os
import shutil
import subprocess
import sys

import pytest
from sandboxes import ROOT

HOST = ROOT / "roles/sandbox/files/simulator/hook_host/pbs.py"


@functools.cache
def find_python(version):
    places = [
        f"{ROOT}/build/python{version}/bin/python",
        os.path.expanduser(f"~/.pyenv/versions/{version}.*/bin/python"),
    ]
    for path in [found for place in places for found in glob.glob(place)] + [shutil.which(f"python{version}")]:
        if path and subprocess.run([path, "-c", "import json"], capture_output=True).returncode == 0:
            return path
    return None


@pytest.fixture(params=["2.7", "3.6", "current"])
def python(request):
    path = sys.executable if request.param == "current" else find_python(request.param)
    if not path:
        assert request.param != "2.7" or not os.environ.get("CI"), "CI must have Python 2.7"
        pytest.skip(f"Python {request.param} is not installed")
    return path


def run_hook(python, body, **given):
    reply = subprocess.run([python, "-B", HOST, body], input=json.dumps(given), capture_output=True, text=True)
    assert reply.returncode == 0, reply.stderr
    return json.loads(reply.stdout)


def installed(box, name):
    return box.home / "server_priv" / "hooks" / f"{name}.PY"


def queues_and_server(box):
    """As the stand-in for the pbs module takes them."""
    stored = json.loads((box.root / "state/server.json").read_text())
    return {"queues": stored["queues"], "server": stored["attributes"] | {"server_host": "sdb"}}
