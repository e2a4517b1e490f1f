"""What needs no package manager. The molecule scenario university installs, in containers."""

from types import SimpleNamespace

import pytest
from driving import PbsError, product

conf = product("install.conf")


def test_pbs_conf_keeps_its_other_lines():
    held = b"# caf\xe9\nPBS_SERVER=CHANGE_THIS_TO_PBS_PRO_SERVER_HOSTNAME\nPBS_HOME=/pbs\nPBS_RCP=/bin/rcp\nPBS_START_MOM=0"
    given = conf.checked({"PBS_RCP": None, "PBS_SCP": "/usr/bin/scp"})
    wanted = conf.wanted_conf(held, given, ["mom"], "head")
    assert wanted.startswith(b"# caf\xe9\nPBS_SERVER=head\nPBS_HOME=/pbs\nPBS_START_MOM=1\n")
    values = conf.values_in(wanted)
    assert (values["PBS_SCP"], values["PBS_START_SERVER"]) == ("/usr/bin/scp", "0") and "PBS_RCP" not in values
    assert conf.wanted_conf(wanted, given, ["mom"], "head") == wanted


def test_a_server_that_leaves_its_scheduler_to_another_host_still_does():
    wanted = conf.wanted_conf(b"PBS_START_SERVER=1\nPBS_START_SCHED=0\n", {}, ["server"], "head")
    assert [conf.values_in(wanted)[f"PBS_START_{name}"] for name in ("SERVER", "SCHED", "COMM")] == ["1", "0", "1"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"conf": {"PBS_SCP": "scp; reboot"}}, "can have only"),
        ({"conf": {"pbs_scp": "scp"}}, "capitals"),
        ({"packages": ["--purge"]}, "neither a package's name"),
        ({"packages": ["missing.deb"]}, "there is no file"),
    ],
)
def test_mistakes_are_found_before_the_host_is_asked(pbs, options, message):
    with pytest.raises(PbsError, match=message):
        pbs("pbs_install", **options)
    assert not pbs.scripts


@pytest.mark.parametrize(
    ("pin", "is_needed"), [("", False), ("=23.06.06", False), ("=23.06.06-0", False), ("=24", True)]
)
def test_a_version_may_leave_out_the_packages_release(pin, is_needed):
    package = product("install.packages").Package(f"openpbs-server{pin}")
    package.take_answers(0, {"installed-0": SimpleNamespace(output=b"23.06.06-0")}, "rpm")
    assert package.is_needed == is_needed
