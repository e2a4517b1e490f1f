"""Holds the catalog and the sandbox to what each real version answered when it was asked for everything."""

import pytest
import yaml
from driving import Local, PbsError, product
from sandboxes import REAL_VERSIONS, Sandbox, recording

pytestmark = pytest.mark.parametrize("version", REAL_VERSIONS)
TARGETS = {"server": "server", "sched": "sched", "queue": "queue e", "route": "queue r", "node": "node login1"}
# Giving one of these takes another attribute with it, or is tested by itself.
APART = {"queue_type", "state", "vnode_pool", "route_destinations"}
# PBS sets these on a vnode itself, so they are not the site's to export.
SET_BY_PBS = {"current_aoe", "current_eoe", "in_multivnode_host", "pnames"}


def answers(version, *kinds):
    return [row for row in recording(f"{version}/catalog.jsonl") if row["kind"] in kinds]


@pytest.fixture
def box(tmp_path, version):
    box = Sandbox(tmp_path / "box", version, hosts="login1")
    box.qmgr("create queue e queue_type = e", "create queue r queue_type = r, route_destinations = workq")
    box.qmgr("set node login1 resources_available.aoe = text")
    return box


@pytest.fixture
def refusal(pbs):
    """Why the planner refuses these variables, or None. The complex is read once."""
    have = product("read.snapshot").Snapshot(pbs.path(pbs("pbs_snapshot")["snapshot"])).state

    def of(**variables):
        try:
            product("plan.planner").make_plan(product("site.description").Site(variables, None, "never").describe(have))
        except PbsError as error:
            return str(error)
        return None

    return of


def variables_for(rows):
    given = {kind: {row["name"]: row["value"] for row in rows if row["kind"] == kind} for kind in TARGETS}
    state = given["node"].pop("state", None)
    return {
        "server_attributes": given["server"],
        "sched_attributes": given["sched"],
        "queues": {"e": given["queue"], "r": given["route"]},
        "vnodes": [{"names": "login1", "attributes": given["node"] | ({"state": state} if state else {})}],
    }


def test_attributes_are_refused_or_accepted_as_pbs_does(refusal, version):
    rows = [row for row in answers(version, *TARGETS) if (row["kind"], row["name"]) != ("sched", "state")]
    assert len(rows) > 250
    assert [row for row in rows if bool(refusal(**variables_for([row]))) != bool(row["rc"])] == []


def test_values_are_refused_as_pbs_does(refusal, version):
    rows = answers(version, "value")
    assert [bool(refusal(sched_attributes={row["name"]: row["value"]})) for row in rows] == [
        bool(row["rc"]) for row in rows
    ]


def test_what_an_unset_attribute_shows(version):
    catalog, spell = product("state.catalog"), product("state.values").same
    for row in answers(version, "server", "sched"):
        if "unset_shows" in row and row["name"] != "sched_host":
            fallback = catalog.fallbacks(row["kind"], product("state.versions").Version.of(version)).get(row["name"])
            assert spell("time" if row["name"] == "sched_cycle_length" else "string", fallback, row["unset_shows"]), row


def test_builtin_resources(box, version):
    ours = product("state.catalog").builtin_resources(product("state.versions").Version.of(version))
    real = {row["name"]: row for row in answers(version, "resource") if row["create_rc"]}
    assert {name: (each.type.replace("time", "long"), each.flag) for name, each in ours.items()} == {
        name: (row["type"], row.get("flag", "").replace("m", "")) for name, row in real.items()
    }
    listed = box.qmgr(*(f"list resource {name}" for name in real))
    for name, row in real.items():
        assert f"Resource {name}\n" in listed
        assert listed.partition(f"Resource {name}\n")[2].split("\n\n")[0].split()[2::3] == [
            row[key] for key in ("type", "flag") if key in row
        ], row


def test_flags_and_hook_events(box, refusal, version):
    for row in answers(version, "flag"):
        assert bool(refusal(resources={"x": {"type": "long", "flag": row["name"]}})) == bool(row["rc"]), row
    box.qmgr("create hook h")
    box.call("qmgr", "-c", "unset pbshook PBS_xeon_phi_provision event")
    for row in answers(version, "event"):
        hook = {"event": row["name"], "content": "pass"} | ({"freq": 60} if "periodic" in row["name"] else {})
        assert bool(refusal(hooks={"new": hook})) == bool(row["rc"]), row
        assert box.call("qmgr", "-c", f"set hook h event = {row['name']}").returncode == row["rc"], row


def test_the_sandboxs_builtin_hooks(pbs, version):
    builtin = [name for name, hook in pbs("pbs_info")["hooks"].items() if hook["type"] == "pbs"]
    # Only a Cray's installer adds the provision hook.
    assert sorted({*builtin} - {"PBS_xeon_phi_provision"}) == sorted(row["name"] for row in answers(version, "pbshook"))


def test_sched_config_keys(version):
    """Of the keys that the scheduler calls obsolete, it still obeys some. Which ones was read in its source."""
    keys = set(product("state.catalog").sched_config_keys(product("state.versions").Version.of(version)))
    rows = answers(version, "sched_config")
    assert {row["name"] for row in rows if not row["logged"]} <= keys <= {row["name"] for row in rows}
    assert not keys & {row["name"] for row in rows if "Error" in str(row["logged"])} - {"key"}
    assert not keys & {
        row["name"] for row in rows if "via qmgr" in str(row["logged"]) or "eligible" in str(row["logged"])
    }


def test_a_fresh_sched_config_exports_nothing(box, pbs, version):
    box.sched_config.write_text("\n".join(answers(version, "stock_sched_config")[0]["lines"]))
    assert "sched" not in pbs.path(pbs("pbs_export", dest="out")["path"]).read_text()


def test_the_sandbox_answers_as_pbs_does(box, version):
    """Each queue attribute is tried on a new queue, as it was for the recording."""
    rows = [row for row in answers(version, *TARGETS) if (row["kind"], row["name"]) != ("node", "state")]
    commands = []
    for row in rows:
        target, name = TARGETS[row["kind"]], row["name"]
        if target.startswith("queue"):
            routes = ", route_destinations = workq" if row["kind"] == "route" else ""
            commands += [f"delete {target}", f"create {target} queue_type = {target[-1]}{routes}"]
        listing = f"list {'sched default' if target == 'sched' and version != '14.1.2' else target} {name}"
        listing = "list sched" if listing.startswith("list sched " + name) else listing
        commands += ["list resource ncpus", f'set {target} {name} = "{row["value"]}"', listing]
        if "unset_shows" in row:
            commands += [f"unset {target} {name}", listing]
    parts = box.call("qmgr", stdin="\n".join(commands)).stdout.split("Resource ncpus\n")[1:]
    for row, part in zip(rows, parts, strict=True):
        shown = [line.partition(" = ")[2] for line in part.splitlines() if line.strip().startswith(row["name"] + " = ")]
        if not row["rc"]:
            assert shown == [text for text in (row["shows"], row.get("unset_shows")) if text], row
    refused = [row for row in rows if row["rc"]]
    box.qmgr("delete queue e", "create queue e queue_type = e")
    said = box.call(
        "qmgr",
        stdin="".join(
            f'set {TARGETS[row["kind"]]} {row["name"]} = "{row["value"]}"\nlist queue nosuch\n' for row in refused
        ),
    ).stderr
    replies = said.split("qmgr: Error (15018) returned from server\n")
    # PBS refuses a read-only attribute without a word, so those are asked for one by one.
    silent = [row for row, reply in zip(refused, replies, strict=False) if reply.count("\n") < 2]
    for row in silent:
        assert box.call("qmgr", "-c", f'set {TARGETS[row["kind"]]} {row["name"]} = "{row["value"]}"').returncode, row


@pytest.mark.parametrize("style", ["OLD_LIMITS", "ENTITY_LIMITS"])
def test_what_pbs_takes_is_set_exported_and_restored(box, pbs, tmp_path, version, style):
    """PBS cannot mix the two styles of limit."""
    catalog = product("state.catalog")
    left_out = APART | ((catalog.OLD_LIMITS | catalog.ENTITY_LIMITS) - getattr(catalog, style))
    rows = [
        row for row in answers(version, *TARGETS) if not row["rc"] and row["name"].partition(".")[0] not in left_out
    ]
    rows = [
        row for row in rows if row["kind"] != "node" or row["name"] not in SET_BY_PBS | {"resources_available.vmem"}
    ]
    fresh = pbs("pbs_snapshot")["snapshot"]
    pbs.converge(**variables_for(rows), restart_guard="never")
    configured, saved = box.configuration(), pbs("pbs_snapshot")["snapshot"]
    exported = yaml.safe_load(pbs.path(pbs("pbs_export", dest="out")["path"]).read_text())
    other = Sandbox(tmp_path / "other", version, hosts="login1")
    Local.of(other).converge(**{name[4:]: value for name, value in exported.items()}, restart_guard="never")
    assert other.configuration() == configured
    assert len(pbs("pbs_restore", src=fresh, restart_guard="never")["commands"]) > 100
    pbs("pbs_restore", src=saved, restart_guard="never")
    assert box.configuration() == configured
