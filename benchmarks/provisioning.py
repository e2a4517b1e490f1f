"""From qsub to the start of a job whose nodes must all be rebooted."""

import itertools
import json
import math
import time

from .report import HERE, row
from .target import Target

REBOOT_SECONDS = 20
SIZES = (1, 40, 1000)
# PBS's default max_concurrent_provision.
AT_A_TIME = 5
OURS, BUILT_IN = "hpcops_xeon_phi_provision", "PBS_xeon_phi_provision"


def provisioning(target: Target, count: int) -> None:
    """The sandbox starts no job by itself, so this needs a real PBS."""
    if not target.is_real:
        return
    target.start_afresh(max(SIZES))
    target.play("hpcops.pbs.site", pbs_xeon_phi={"modes": "all"})
    target.sh(f"{target.machine}/bin/sandbox reboots {REBOOT_SECONDS}")
    modes = (f"{numa}_{percent}" for numa, percent in itertools.product(("a2a", "hemi"), (0, 25, 50, 100)))
    ours = {size: _start_job(target, size, next(modes)) for size in SIZES}

    (target.work / "released.py").write_text(json.loads((HERE.parent / "tests/released/hooks.json").read_text())[OURS])
    target.sh(
        f"qmgr -c 'delete hook hpcops_xeon_phi_guard,hpcops_xeon_phi_aftercare'; qmgr -c 'import hook {OURS} application/x-python default {target.work}/released.py'"
    )
    released = _start_job(target, 1, next(modes))
    target.sh(f"qmgr -c 'delete hook {OURS}'; qmgr -c 'set pbshook {BUILT_IN} event = provision, enabled = true'")
    built_in = _start_job(target, 1, next(modes), needs_inventory=True)
    target.sh(f"qmgr -c 'set pbshook {BUILT_IN} enabled = false'; {target.machine}/bin/sandbox reboots 0")

    for size, (seconds, calls) in ours.items():
        work, rounds = f"a job of {size:,} node(s), {calls} capmc calls", math.ceil(size / AT_A_TIME)
        how = " (extrapolated from 1)" if size > 1 else ""
        for name, (one, one_calls) in (("the hook of 0.1.0", released), ("PBS's own hook", built_in)):
            row(work, seconds, f"{name}, {one_calls * size:,} calls{how}", one * rounds, f"{REBOOT_SECONDS + 30} s")


def _start_job(target: Target, size: int, mode: str, needs_inventory: bool = False) -> tuple[float, int]:
    """The seconds that it took, and the number of capmc calls."""
    log = target.machine / "capmc.log"
    log.write_text("")
    started = time.perf_counter()
    qsub = f"$PBS_EXEC/bin/qsub -f -k oe -l select={size}:aoe={mode} -l place=scatter -- /bin/sleep 600"
    job = target.sh(f'su {target.user} -c "cd; {qsub}"').output.strip()
    # PBS's own hook leaves the job waiting for the MoM's next inventory. It is given one as soon as the hook has ended.
    hup = 'kill -HUP $(cat "$PBS_HOME/mom_priv/mom.lock")'
    calls = 0
    if needs_inventory:
        target.wait_for("the hook's look at the node", f"grep -q node_status {log}")
        calls = len(log.read_text().splitlines())
        # A simulated node goes through its boot only while it is asked about.
        ask = f"{target.machine}/bin/capmc $(grep -m 1 node_status {log})"
        target.wait_for("the reboot", f"{ask}; grep -q {mode} {target.machine}/boots.log && {hup}")
    target.wait_for("the job to start", f"qstat -f {job} | grep -q 'substate = 42'")
    seconds = time.perf_counter() - started
    target.sh(f"qdel -W force {job}")
    target.wait_for("the nodes to be free", "! pbsnodes -av | grep -q 'jobs = '")
    return seconds, calls or len(log.read_text().splitlines())
