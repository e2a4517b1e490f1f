"""python -m benchmarks [--inventory FILE] [PART...]"""

import argparse
import re
import shutil
import statistics
import tempfile
import time
from functools import partial
from pathlib import Path

from .provisioning import provisioning
from .report import HERE, empty, median, row
from .target import Run, Target, playbook, timed
from .waiting_jobs import waiting_jobs
from .whole_site import moms, nodes

MODES = ["quad_100", "snc4_0", "a2a_50"]
SITE = {"pbs_xeon_phi": {"modes": MODES}}
SAMPLE = 5
JOBS = 20
ASSIGNMENT = f'resources_available.aoe = "{",".join(MODES)}", provision_enable = true'
BARE_HOOK = f"""import os, pbs
event = pbs.event()
if os.path.exists("MARKER"):
    os._exit(0)
open("MARKER", "w").close()
for name in event.vnode_list.keys():
    if name.startswith("cray1_"):
        event.vnode_list[name].resources_available["aoe"] = "{",".join(MODES)}"
        event.vnode_list[name].provision_enable = True
event.accept()
"""


def first_run(target: Target, count: int) -> None:
    work, names = f"first `site` run, {count:,} vnodes", [f"cray1_{1000 + at}" for at in range(SAMPLE)]
    target.start_afresh(count)
    ours = target.play("hpcops.pbs.site", **SITE).seconds
    target.start_afresh(count)
    each = target.sh("; ".join(f"qmgr -c 'set node {name} {ASSIGNMENT}'" for name in names)).seconds / SAMPLE
    row(work, ours, f"`qmgr -c` for each vnode (extrapolated from {SAMPLE})", each * count, "500 times faster")
    qmgr = target.sh("command -v qmgr").output.strip()
    loop = target.play(HERE / "loop.yml", qmgr=qmgr, names=names, assignment=ASSIGNMENT).seconds - empty(target)
    row(work, ours, f"a `command` loop (extrapolated from {SAMPLE})", loop / SAMPLE * count, "500 times faster")
    (target.work / "bare.py").write_text(BARE_HOOK.replace("MARKER", str(target.work / "marker")))
    started = time.perf_counter()
    target.sh(
        f"qmgr -c 'create hook bare event=periodic,enabled=false,freq=1,alarm=600'; qmgr -c 'import hook bare application/x-python default {target.work}/bare.py';"
        "qmgr -c 'set hook bare enabled=true'"
    )
    target.wait_for("the bare hook", f"pbsnodes -v cray1_{999 + count} | grep -q provision_enable", pause=0.1)
    target.sh("qmgr -c 'delete hook bare'")
    bare = time.perf_counter() - started
    row(work, ours, "the bare bulk hook and an empty playbook", bare + empty(target), "2.5 times")


def small(target: Target, count: int) -> None:
    target.start_afresh(11)
    target.play("hpcops.pbs.site", **SITE)
    pairs = [
        (target.play("hpcops.pbs.site", **SITE).seconds, target.play(HERE / "empty.yml").seconds) for _ in range(9)
    ]
    ours, bare = map(statistics.median, zip(*pairs, strict=True))
    row("`site`, nothing to change, 12 vnodes", ours, "an empty playbook", bare, "2 times")
    submissions(target, 11)


def large(target: Target, count: int) -> None:
    count *= 2
    target.start_afresh(count)
    runs = {"first `site`": target.play("hpcops.pbs.site", **SITE), "`site`": target.play("hpcops.pbs.site", **SITE)}
    request = '<BasilRequest protocol="1.7" method="QUERY" type="SYSTEM"/>'
    reads = "qstat -Bf; qmgr -c 'print server'; pbsnodes -av; qmgr -c 'list sched'; qmgr -c 'print hook @default'; qmgr -c 'list pbshook'"
    bare = median(lambda: target.sh(f"{{ {reads}; echo '{request}' | {target.machine}/bin/apbasil; }} >/dev/null"), 3)
    ours = median(lambda: target.play("hpcops.pbs.site", **SITE), 3)
    row(
        f"`site`, nothing to change, {count:,} vnodes",
        ours,
        "the bare reads and an empty playbook",
        bare + empty(target),
        "3 times",
    )
    runs["`explain`"] = target.play(
        "hpcops.pbs.explain", pbs_request=f"-l select={count + 5}:hbmem=1gb -l place=scatter"
    )
    runs["`export`"] = target.play("hpcops.pbs.export", pbs_export_dest=target.work / "export")
    runs["`doctor`"] = target.play("hpcops.pbs.doctor", pbs_doctor_html=target.work / "map.html", **SITE)
    runs["`snapshot`"] = target.play("hpcops.pbs.snapshot", pbs_snapshot_dest=target.work / "saved")
    runs["`restore`"] = target.play("hpcops.pbs.restore", pbs_restore_from=target.work / "saved")
    page(target.work / "map.html", count)
    submissions(target, count)
    runs["`upgrade_prepare`"], runs["`upgrade_finish`"] = upgrade(target, count)
    row(
        f"`upgrade_finish`, {count:,} nodes",
        runs["`upgrade_finish`"].seconds,
        "the first `site` run",
        runs["first `site`"].seconds,
        "4 times",
    )
    parent = target.play(HERE / "empty.yml").megabytes
    for name, run in runs.items():
        print(
            f"| {name}, {count:,} vnodes | {run.seconds:.1f} s | memory of its worker and of Ansible | {run.megabytes + parent:.0f} MB | | under 400 MB |"
        )


def upgrade(target: Target, count: int) -> tuple[Run, Run]:
    """The old side is always a sandbox. On a real PBS the values therefore come from the snapshot, not from stale vnodes."""
    old = target.work / ("old" if target.is_real else "sandbox")
    inventory, records = target.sandbox(old, count, "13.0.406"), target.work / "records"
    playbook("hpcops.pbs.site", inventory, pbs_upgrade_dir=records, **SITE)
    prepared = playbook("hpcops.pbs.upgrade_prepare", inventory, pbs_upgrade_dir=records)
    if target.is_real:
        target.start_afresh(count)
    else:
        timed(old / "bin/sandbox", "upgrade", "23.06.06")
    finished = target.play("hpcops.pbs.upgrade_finish", pbs_upgrade_cleanup_seconds=0)
    shutil.rmtree(records)
    each = target.sh("; ".join(f"qmgr -c 'delete node cray1_{1000 + at}'" for at in range(3))).seconds / 3
    print(f"| left out: deleting one vnode among {count:,} | {each:.2f} s | | | | |")
    return prepared, finished


def page(path: Path, count: int) -> None:
    if browser := shutil.which("chromium"):
        path.write_text(path.read_text() + "<script>document.title = `drawn after ${performance.now()}`</script>")
        flags = [
            "--headless",
            "--no-sandbox",
            "--disable-gpu",
            "--disable-background-networking",
            "--disable-component-update",
            "--no-first-run",
            "--dump-dom",
        ]
        drawn = re.search(
            r"drawn after ([0-9.]+)", timed(browser, *flags, f"--user-data-dir={path}.profile", path.as_uri()).output
        )
        print(
            f"| opening the doctor's page, {count:,} nodes | {float(drawn[1]) / 1000 if drawn else -1:.2f} s | | | | under 2 s |"
        )


def submissions(target: Target, count: int) -> None:
    """The sandbox runs no hook at submission, so this needs a real PBS."""
    if not target.is_real:
        return
    half = 1000 + count // 2
    fabrics = {"one": {"nids": f"1000-{half}"}, "two": {"nids": f"{half + 1}-{999 + count}"}}
    target.play(
        "hpcops.pbs.site",
        pbs_xeon_phi={"modes": MODES, "fence": "strict"},
        pbs_fabrics=fabrics,
        pbs_fabric_routing={"interval_seconds": 3600},
    )
    target.sh("qmgr -c 'set server scheduling=false'")
    seconds, long_seconds = [], []
    select = "+".join(f"1:ncpus=0:hbmem={at + 1}kb" for at in range(3000))
    long_request = f'su {target.user} -c "cd; $PBS_EXEC/bin/qsub -f -h -q workq -l select={select} -- /bin/true"'
    for enabled in ("true", "false"):
        target.sh(f"qmgr -c 'set hook hpcops_submission enabled={enabled}'")
        long_seconds.append(median(partial(target.sh, long_request), 3))
        loop = f'su {target.user} -c "cd; for n in \\$(seq 40); do $PBS_EXEC/bin/qsub -f -h -q fabrics -l select=2:aoe=quad_100 -- /bin/true; done"'
        seconds.append(median(lambda loop=loop: target.sh(loop), 3) / 40 * 1000)  # type: ignore[misc]
    target.sh("qdel -W force $(qselect); qmgr -c 'set server scheduling=true'")
    row(
        f"qsub with the fence and fabrics, {count + 1:,} vnodes",
        seconds[0],
        "qsub without their hook",
        seconds[1],
        "under 10 ms more",
        "ms",
    )
    row("the same, 3,000 unlike chunks", long_seconds[0], "without", long_seconds[1], "under 0.2 s more")
    target.play("hpcops.pbs.site", **SITE)


def guard(target: Target, count: int) -> None:
    """The sandbox starts no job by itself, so this needs a real PBS."""
    if not target.is_real:
        return
    count //= 5
    target.start_afresh(count)
    rules = [{"nids": "1000-1099", "attributes": {"state": "offline", "comment": "broken"}}]
    target.play("hpcops.pbs.site", pbs_vnodes=rules, **SITE)
    target.sh("qmgr -c 'set server scheduling=false'")
    submit = (
        f'su {target.user} -c "cd; for n in \\$(seq {JOBS}); do $PBS_EXEC/bin/qsub -f -k oe -- /bin/sleep 600; done"'
    )
    start = 'nid=1100; for job in $(qselect -s Q); do qrun -H "(cray1_$nid:ncpus=1)" $job; nid=$((nid + 1)); done'
    starts, offlining = [], []
    for enabled in ("true", "false"):
        target.sh(f"qmgr -c 'set hook hpcops_restart_guard enabled={enabled}'; {submit}")
        starts.append(target.sh(start).seconds / JOBS * 1000)
        target.sh("qdel -W force $(qselect); sleep 5")
        both_ways = "qmgr -c 'set node cray1_1200 state += offline'; qmgr -c 'set node cray1_1200 state -= offline'"
        offlining.append(median(partial(target.sh, both_ways)) / 2 * 1000)
    target.sh("qmgr -c 'set hook hpcops_restart_guard enabled=true'; qmgr -c 'set server scheduling=true'")
    row(f"starting a job, {count:,} vnodes", starts[0], "without the restart guard", starts[1], "", "ms")
    row("taking a vnode offline", offlining[0], "without the restart guard", offlining[1], "", "ms")
    survey = median(lambda: target.sh("qmgr -c 'unset hook hpcops_restart_guard fail_action'"))
    row("its look at every vnode", survey, "`pbsnodes -av`", median(lambda: target.sh("pbsnodes -av >/dev/null")), "")


def scale(target: Target, count: int) -> None:
    runs = []
    for size in (2 * count, 20 * count):
        inventory, saved = target.sandbox(target.work / "scale", size, "23.06.06"), target.work / "scale" / "saved"
        # The snapshot that `site` saves leaves out the gigabytes of INVENTORY.
        playbook("hpcops.pbs.site", inventory, pbs_upgrade_dir=saved, pbs_timeout=900)
        runs.append(
            playbook(
                "hpcops.pbs.site", None, "--check", "--diff", pbs_snapshot=next(saved.glob("*/before-run-*")), **SITE
            )
        )
    work = f"`site --check` from a snapshot, {20 * count:,} vnodes"
    row(work, runs[1].seconds, f"{2 * count:,} vnodes", runs[0].seconds, "12 times")
    row(work, runs[1].megabytes, f"{2 * count:,} vnodes", runs[0].megabytes, "12 times", "MB")


def main() -> None:
    parts = {"small": small, "first": first_run, "large": large, "guard": guard, "scale": scale}
    parts |= {"provision": provisioning, "waiting": waiting_jobs, "moms": moms, "nodes": nodes}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inventory", type=Path)
    parser.add_argument(
        "--vnodes",
        type=int,
        default=10_000,
        help="the size of `first`; `guard` is a fifth of, `large` twice and `scale` 20 times that",
    )
    parser.add_argument("parts", nargs="*", default=list(parts))
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        target = Target(Path(work), given.inventory)
        print(
            "Measured on a real PBS.\n" if target.is_real else "Measured on the sandbox: these are not PBS's times.\n"
        )
        print("| work | took | beside | took | ratio | target |\n|---|---|---|---|---|---|")
        for part in given.parts:
            parts[part](target, given.vnodes)


main()
