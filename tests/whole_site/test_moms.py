import os
import time

import pytest
import yaml
from driving import Cut, PbsError

PROLOGUE = {"prologue": {"content": "#!/bin/sh\nexit 0\n"}}


def hups(box):
    time.sleep(0.3)
    return len(box.log("mom_hups"))


def test_other_bytes_stay_and_only_a_change_brings_a_hup(box, mom, mom_priv):
    original = b"# caf\xe9\r\n$clienthost\tsdb\r\n$restrict_user  off\r\n\r\n$logevent 255"
    (mom_priv / "config").write_bytes(original)
    config = {"$restrict_user": True, "$usecp": ["*:/home /home", "*:/work /work"], "$clienthost": "sdb"}
    assert "+ config: $usecp *:/work /work" in mom("pbs_mom", check=True, config=config)["diff"]
    assert (mom_priv / "config").read_bytes() == original and not hups(box)
    assert not mom("pbs_mom", config=config)["needs_restart"]
    kept = original.replace(b"$restrict_user  off\r\n", b"$restrict_user true\n")
    assert (mom_priv / "config").read_bytes() == kept + b"\n$usecp *:/home /home\n$usecp *:/work /work\n"
    mom.scripts.clear()
    assert not mom("pbs_mom", config=config | {"$restrict_user": "on"})["changed"]
    assert hups(box) == len(mom.scripts) == 1


def test_what_a_hup_does_not_forget_needs_a_restart(mom):
    mom("pbs_mom", config={"$usecp": "*:/home /home"})
    result = mom("pbs_mom", config={"$usecp": None})
    assert result["needs_restart"] == ["$usecp"] and "Restart the MoM" in result["notes"][0]


def test_scripts_get_the_mode_that_pbs_demands_and_no_hup(box, mom, mom_priv):
    (box.root / "prologue").write_bytes(b"\xef\xbb\xbf#!/bin/sh\r\nexit 0\r\n")
    mom("pbs_mom", files={"prologue": {"src": "prologue"}})
    script = mom_priv / "prologue"
    assert script.read_bytes() == b"#!/bin/sh\nexit 0\n" and script.stat().st_mode & 0o777 == 0o700
    script.chmod(0o777)
    assert "the mode and owner" in mom("pbs_mom", files=PROLOGUE)["diff"] and script.stat().st_mode & 0o777 == 0o700
    mom("pbs_mom", files={"prologue": {"state": "absent"}})
    assert not script.exists() and not hups(box)


def test_definitions_as_people_type_them(mom, mom_priv):
    mom("pbs_mom", files={"config.d/vnodes": {"content": "# halves\r\nn1[0]: resources_available.ncpus = 8"}})
    assert (mom_priv / "config.d/vnodes").read_text() == "$configversion 2\nn1[0]: resources_available.ncpus = 8\n"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"config": {"$usecpp": "x"}}, r"no such key.*\$usecp"),
        ({"config": {"usecp": "*:/a /a"}}, r"did you mean \$usecp"),
        ({"config": {"$restrict_user": "perhaps"}}, "not true or false"),
        ({"config": {"$restrict_user": [True, False]}}, "one value"),
        ({"config": {"$usecp": "*:/a /a\n$clienthost evil"}}, r"\$usecp"),
        ({"config": {"$tmpdir": "/no/such"}}, "no directory /no/such"),
        ({"config": {"$clienthost": ["sdb", "lost"]}}, "no address for lost"),
        ({"overrides": [{"names": "n01", "config": {}}]}, "pbs_mom has no host n01"),
        ({"files": {"config.d/v": {"content": "n1[0]: resources_available.ncpus = two"}}}, "line 1"),
        ({"files": {"../config": {"content": "x"}}}, "name prologue, epilogue"),
        ({"files": {"config.d/v": {"content": "$configversion 2\nnonsense\n"}}}, "line 2"),
    ],
)
def test_what_a_mom_would_exit_over_is_refused(box, mom, mom_priv, options, message):
    box.control("fault", "unknown_host", "lost")
    before = (mom_priv / "config").read_bytes()
    with pytest.raises(PbsError, match=message):
        mom("pbs_mom", **{"files": PROLOGUE} | options)
    assert (mom_priv / "config").read_bytes() == before and not (mom_priv / "prologue").exists()


def test_a_mom_that_exits_is_started_again_with_its_old_files(mom, mom_priv, tmp_path):
    (tmp_path / "open").mkdir()
    (tmp_path / "open").chmod(0o777)
    before = (mom_priv / "config").read_bytes()
    with pytest.raises(PbsError, match=r"was started again.*is not secure"):
        mom("pbs_mom", config={"$tmpdir": str(tmp_path / "open")})
    assert (mom_priv / "config").read_bytes() == before and mom("pbs_mom_info")["running"]


def test_a_run_that_is_cut_before_the_hup_owes_it(box, mom):
    def cut(script):
        if "emit hup" in script:
            mom.run_script(script.replace("emit hup", "exit; emit hup"))
            raise Cut
        return script

    mom.tamper = cut
    with pytest.raises(Cut):
        mom("pbs_mom", config={"$restrict_user": True})
    mom.tamper = lambda script: script
    assert not hups(box) and mom("pbs_mom", config={"$restrict_user": True})["changed"] and hups(box) == 1


def test_a_stale_lock_gets_no_signal(mom, mom_priv):
    (mom_priv / "mom.lock").write_text(f"{os.getpid()}\n")
    assert "not running" in mom("pbs_mom", config={"$restrict_user": True})["notes"][0]


def test_a_hosts_own_variables_then_its_servers(mom, mom_priv):
    overrides = [{"names": "n[1-2]", "config": {"$max_load": 8}}, {"names": "n3", "config": {"$max_load": 9}}]
    mom.host_vars |= {
        "sdb": {"pbs_mom_config": {"$max_load": 1}, "pbs_mom_files": PROLOGUE, "pbs_mom_overrides": overrides},
        "n1": {"pbs_mom_config": {"$ideal_load": 2}},
    }
    mom("pbs_mom")
    config = mom("pbs_mom_info")["config"]
    assert (config["$ideal_load"], config["$max_load"]) == (["2"], ["8"]) and (mom_priv / "prologue").exists()


def test_undo_leaves_what_another_admin_changed_since(mom, mom_priv):
    before = (mom_priv / "config").read_text()
    run = mom("pbs_mom", config={"$max_load": 8, "$ideal_load": 4}, files=PROLOGUE)["run"]
    config = mom_priv / "config"
    config.write_text(config.read_text().replace("$max_load 8", "$max_load 9") + "# mine\n")
    assert "$max_load has been changed since" in mom("pbs_mom", undo=run)["notes"][0]
    assert config.read_text() == before + "$max_load 9\n# mine\n" and not (mom_priv / "prologue").exists()


def test_the_doctor_sees_drift_refused_scripts_and_hosts_that_are_down(pbs, mom, mom_priv):
    mom("pbs_mom", files=PROLOGUE)
    (mom_priv / "prologue").chmod(0o777)
    mom.host_vars["n1"] = {"pbs_mom_config": {"$max_load": 8}}
    moms = {"n1": mom("pbs_mom_info"), "n2": {"unreachable": True, "msg": "no route"}}
    found = {(each["check"], each["nodes"]) for each in pbs("pbs_doctor", fail_on="never", moms=moms)["findings"]}
    assert found >= {("mom_files", "n1"), ("drift", "n1"), ("mom", "n2")}


def test_a_script_that_was_switched_off_by_its_mode_stays_off(pbs, mom, mom_priv):
    mom("pbs_mom", files=PROLOGUE)
    (mom_priv / "prologue").chmod(0o644)
    with (mom_priv / "config").open("a") as config:
        config.write("$logevent 1\n$logevent 255\n")
    moms = {"n1": mom("pbs_mom_info")}
    pbs("pbs_snapshot", dest="saved", moms=moms)
    assert not mom("pbs_mom", restore="saved")["changed"]
    with open(pbs("pbs_export", dest="export", moms=moms)["path"]) as file:
        export = yaml.safe_load(file)
    assert "pbs_mom_files" not in export and export["pbs_mom_config"]["$logevent"] == "255"
