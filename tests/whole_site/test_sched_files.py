import subprocess
from datetime import date, timedelta

import pytest
from driving import PbsError, product
from sandboxes import VERSIONS

TREE = {"physics": {"shares": 60, "members": {"alice": 1, "bob": 2}}, "guest": 5}
YEAR = date.today().year


def rows(path):
    lines = path.read_text(errors="replace").splitlines()
    return [line.split() for line in lines if line.strip() and line[0] not in "#*"]


@pytest.mark.parametrize("version", VERSIONS)
def test_ids_stay_and_usage_is_kept(box, pbs, sched_priv, scheduler):
    (sched_priv / "usage").write_bytes(b"\0usage")
    pbs.converge(fairshare=TREE)
    ids = {name: number for name, number, *_ in rows(sched_priv / "resource_group")}
    assert len(set(ids.values())) == 4 and box.hups() == 1 and "fair_share: true" in box.sched_config.read_text()
    pbs.converge(fairshare={"art": {"shares": 1, "members": {"bob": 7}}, "physics": {"shares": 60}, "guest": 5})
    now = rows(sched_priv / "resource_group")
    names = [name for name, *_ in now]
    assert ["bob", ids["bob"], "art", "7"] in now and ["guest", ids["guest"], "root", "5"] in now
    assert names.index("art") < names.index("bob") and len({row[1] for row in now}) == len(now) == 4
    assert (sched_priv / "usage").read_bytes() == b"\0usage"


def test_a_tree_that_means_the_same_is_not_written(pbs, sched_priv):
    typed = b"# caf\xe9\nguest   90 root 5\nphysics 10 root 60\n\nbob 12 physics 2\nalice\t11\tphysics\t1"
    (sched_priv / "resource_group").write_bytes(typed)
    pbs.site(fairshare=TREE)
    assert (sched_priv / "resource_group").read_bytes() == typed


def test_the_calendar(pbs, sched_priv):
    day, later = date(YEAR, 12, 31), date.today() + timedelta(days=30)
    pbs.converge(
        prime_time={"weekday": {"prime": "8:00", "non_prime": "17:30"}, "sunday": "prime"},
        holidays=[day],
        dedicated_time=[{"from": f"{later} 08:00", "to": f"{later} 17:00"}],
    )
    holidays = rows(sched_priv / "holidays")
    assert holidays[:4] == [
        ["YEAR", str(YEAR)],
        ["weekday", "0800", "1730"],
        ["saturday", "none", "all"],
        ["sunday", "all", "none"],
    ]
    assert [row[0] for row in holidays[4:]] == [str(day.timetuple().tm_yday)]
    assert rows(sched_priv / "dedicated_time") == [[f"{later:%m/%d/%Y}", "08:00", f"{later:%m/%d/%Y}", "17:00"]]
    assert not pbs.site()["changed"]

    def checks():
        return [each["check"] for each in pbs("pbs_doctor", fail_on="never")["findings"]]

    assert "dedicated_time" in checks()
    pbs.converge(holidays=[], server_attributes={"resources_default": {"walltime": "1:00:00"}})
    assert rows(sched_priv / "holidays") == holidays[:4] and "dedicated_time" not in checks()


def test_a_holiday_of_next_year_is_not_kept_a_year_early():
    read = product("want.calendar").read_holidays
    written, later = read("h", ["2027-01-01", "2027-12-25", "2028-01-01", "2028-12-26"], date(2027, 12, 1))
    assert sorted(written) == [1, 359] and later == [date(2028, 12, 26)]


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"fairshare": {"a": {"shares": 1, "members": {"x": 1}}, "x": 2}}, "only once"),
        ({"fairshare": {"a b": 1}}, "no blank"),
        ({"fairshare": {"a": -1}}, "whole number"),
        ({"fairshare": {"unknown": 1}}, "unknown_shares"),
        ({"prime_time": {"weekday": {"prime": "08:00", "non_prime": 1050}}}, "with its quotes"),
        ({"prime_time": {"weekdays": "prime"}}, "weekday"),
        ({"holidays": ["25.12.2027"]}, "not a date"),
        ({"dedicated_time": [{"from": "2099-01-02 08:00", "to": "2099-01-01 08:00"}]}, "end after"),
        ({"dynamic_resources": {"lic": {"flag": "h", "content": "#!/bin/sh\n"}}}, "cannot have h"),
        ({"dynamic_resources": {"lic": {"src": "missing"}}}, "no file"),
    ],
)
def test_mistakes_are_found_before_the_first_write(box, pbs, variables, message):
    before = box.configuration()
    with pytest.raises(PbsError, match=message):
        pbs.site(queues={"q": {}}, **variables)
    assert box.configuration() == before


@pytest.mark.parametrize("version", VERSIONS)
def test_one_entry_gives_a_licence_and_takes_it_away(box, pbs, sched_priv):
    before = box.sched_config.read_bytes()
    pbs.converge(dynamic_resources={"lic": {"content": "#!/bin/sh\necho 3\n"}})
    config = pbs("pbs_info")["sched_config"]
    counter = sched_priv / "dynamic_resources" / "lic.count"
    assert "lic" in config["resources"] and f'server_dyn_res: "lic !{counter}"' in box.sched_config.read_text()
    assert subprocess.check_output([counter]) == b"3\n" and not counter.stat().st_mode & 0o022
    pbs.converge(dynamic_resources={"lic": {"state": "absent"}})
    assert box.sched_config.read_bytes() == before and not counter.exists()


@pytest.mark.parametrize(("free", "held", "expected"), [("3", 1, 3), ("2", 1, 3), ("0", 1, 1), ("down", 0, 0)])
def test_a_licence_is_counted_once_whether_or_not_its_job_has_taken_it(box, pbs, sched_priv, free, held, expected):
    """PBS subtracts `held` from what is printed."""
    pbs.site(dynamic_resources={"lic": {"content": f"#!/bin/sh\ncat {box.root}/free\n"}})
    counter = sched_priv / "dynamic_resources" / "lic.count"
    (box.root / "free").write_text("3\n")
    subprocess.check_output([counter])
    (box.root / "free").write_text(f"{free}\n")
    (box.root / "bin" / "qmgr").unlink()
    (box.root / "bin" / "qmgr").write_text(f"#!/bin/sh\necho '    resources_assigned.lic = {held}'\n")
    (box.root / "bin" / "qmgr").chmod(0o755)
    assert int(subprocess.check_output([counter])) == expected


def test_last_years_holidays(pbs):
    assert any("all its dates are past" in note for note in pbs.site(holidays=[date(YEAR - 1, 12, 25)])["notes"])


def test_a_licence_made_by_hand_keeps_its_line_and_its_place(box, pbs):
    ours = {"dynamic_resources": {"lic": {"content": "#!/bin/sh\necho 3\n"}}}
    pbs.site(**ours, resources={"own": {"type": "long"}})
    with box.sched_config.open("a") as config:
        config.write('server_dyn_res: "own !/bin/true"\n')
    assert not pbs.site(**ours)["diff"] + pbs.site(**ours, sched_config={"server_dyn_res": "own !/bin/true"})["diff"]
