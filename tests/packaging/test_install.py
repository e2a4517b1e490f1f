"""Installs the collection outside the checkout and runs the README's commands, as a new user would."""

import os
import re
import subprocess
import sys

import pytest
from sandboxes import ROOT

INSTALL, TRY = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.S)[1:3]


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    venv = tmp_path_factory.mktemp("venv")
    subprocess.run([os.environ.get("PBS_TEST_PYTHON", sys.executable), "-m", "venv", venv], check=True)
    subprocess.run(
        [venv / "bin/pip", "install", "--quiet", os.environ.get("PBS_TEST_CORE", "ansible-core")], check=True
    )
    return venv


@pytest.mark.parametrize("source", ["tarball", "git"])
def test_the_readmes_commands(tmp_path, venv, source):
    def run(script):
        environment = os.environ | {"PATH": f"{venv}/bin:/usr/bin:/bin", "HOME": str(tmp_path), "PWD": str(tmp_path)}
        # pip keeps the settings that it has in the real home.
        script = script.replace("pip install", f"HOME={os.path.expanduser('~')} pip install")
        reply = subprocess.run(
            ["sh", "-ec", script],
            cwd=tmp_path,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert reply.returncode == 0, reply.stdout + reply.stderr
        assert "DEPRECATION" not in reply.stderr
        return reply.stdout

    location = f"git+file://{ROOT}"
    if source == "tarball":
        location = run(f"ansible-galaxy collection build {ROOT} --output-path .").split()[-1]
    run(re.sub(r"git\+\S+", location, INSTALL))
    assert "~ vnode cray1_[40-47]: " in run(TRY)
    assert "changed=0" in run(TRY.strip().splitlines()[-1])
    site = "ansible-playbook -i old/inventory.yml"
    run("ansible-playbook hpcops.pbs.sandbox -e sandbox_dir=old -e sandbox_pbs=13.0.406")
    run(f'{site} hpcops.pbs.upgrade -e "{{pbs_upgrade_install_command: $PWD/old/bin/sandbox upgrade 23.06.06}}"')
    assert "cray1_[40-47]" in run(f"{site} hpcops.pbs.explain -e '{{pbs_request: -l vntype=cray_compute_knl}}'")
    run(f"{site} hpcops.pbs.export && {site} hpcops.pbs.doctor")
    assert "{{ 6 * 7 }}" in run(
        f"old/bin/qmgr -c 'set server comment=\"{{{{ 6 * 7 }}}}\"'; {site} hpcops.pbs.doctor -e '{{pbs_server_attributes: {{comment: x}}}}'"
    )
