"""Malformed and oversized input ends in a clear error, at once and in little memory."""

import contextlib
import subprocess
import sys

import pytest
from driving import Local, PbsError, product
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from sandboxes import RECORDINGS, ROOT, Sandbox

ENTITIES = "".join(f'<!ENTITY e{level} "{f"&e{level - 1};" * 10}">' for level in range(1, 12))
NODES = "<Nodes role='batch' state='up' numa_nodes='1' compute_units='1' cpus_per_cu='1' page_size_kb='4' page_count='4'>{}</Nodes>"
REPLY = "<BasilResponse><ResponseData status='SUCCESS'><System mpp_host='{}'>{}</System></ResponseData></BasilResponse>"
BOMBS = {
    "entities": f'<!DOCTYPE r [<!ENTITY e0 "1">{ENTITIES}]>' + REPLY.format("&e11;", NODES.format("&e11;")),
    "outside file": '<!DOCTYPE r [<!ENTITY x SYSTEM "file:///etc/passwd">]>' + REPLY.format("a", NODES.format("&x;")),
    "one range": REPLY.format("a", NODES.format("1-999999999")),
    "many ranges": REPLY.format("a", "".join(NODES.format(f"{n}00000-{n}99999") for n in range(1, 999))),
}
UNDER_A_CAP = f"""
import resource, sys
sys.path[:0] = ["{ROOT}/tests", "{ROOT}/.collections"]
from driving import Local, PbsError
resource.setrlimit(resource.RLIMIT_AS, (600 << 20, 600 << 20))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
try:
    Local(sys.argv[1])("cray_info", snapshot=".")
except PbsError as error:
    print(error)
"""


@pytest.mark.parametrize("bomb", BOMBS)
def test_xml_bombs(tmp_path, bomb):
    (tmp_path / "alps").mkdir()
    (tmp_path / "alps/system.xml").write_text(BOMBS[bomb])
    said = subprocess.check_output([sys.executable, "-c", UNDER_A_CAP, tmp_path], text=True)
    assert said.startswith("alps/system.xml: ") and "root:" not in said


SNAPSHOT = RECORDINGS / "14.1.2/snapshot"
FILES = {path.relative_to(SNAPSHOT).as_posix(): path.read_bytes() for path in SNAPSHOT.rglob("*") if path.is_file()}


@settings(max_examples=300)
@given(st.sampled_from(sorted(FILES)), st.floats(0, 1), st.integers(0, 40), st.binary(max_size=8))
def test_a_damaged_snapshot_is_read_or_refused(path, share, length, garbage):
    at = int(len(FILES[path]) * share)
    with contextlib.suppress(PbsError):
        state = product("read.parse").parse_state(
            FILES | {path: FILES[path][:at] + garbage + FILES[path][at + length :]}
        )
        assert len(state.vnodes) == 23


@given(st.lists(st.from_regex(r"(n|cray1_|r[0-9]c)[0-9]{1,3}(_[0-3])?(\.x)?", fullmatch=True), min_size=1, unique=True))
def test_folded_names_expand_to_the_same(names):
    ranges = product("ranges")
    assert sorted(ranges.expand_names(ranges.fold_names(names))) == sorted(names)


@settings(max_examples=40, phases=[Phase.generate])
@given(
    text=st.text(max_size=12) | st.text("\"'\\$`;#,\n =@{}ab", max_size=12),
    method=st.sampled_from(["qmgr", "qmgr", "qmgr", "bulk"]),
)
def test_any_text_arrives_as_it_is_or_is_refused(tmp_path_factory, text, method):
    box = Sandbox(tmp_path_factory.mktemp("box"), hosts="n1")
    rule = {"names": "n1", "resources": {"s": text}, "attributes": {"comment": text}}
    try:
        Local.of(box).site(resources={"s": {"flag": "h"}}, vnodes=[rule], write_method=method)
    except PbsError as error:
        assert str(error).startswith("pbs_vnodes[0].") and not box.log("requests")
    else:
        assert box.having("s") == box.having("comment") == {"n1": text}
