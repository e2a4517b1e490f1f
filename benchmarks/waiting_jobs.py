"""A busy machine with many waiting jobs, of which no two are alike."""

from .report import empty, median, row
from .target import Target


def waiting_jobs(target: Target, count: int) -> None:
    """The sandbox is too slow to take so many jobs, so this needs a real PBS."""
    if not target.is_real:
        return
    vnodes, jobs = count // 5, count * 2
    target.start_afresh(vnodes)
    target.play("hpcops.pbs.site", pbs_xeon_phi={"modes": ["quad_100"]})
    qsub = "$PBS_EXEC/bin/qsub -k oe"
    big = f"{qsub} -l select={vnodes}:hbmem=1gb -l place=scatter:excl -- /bin/sleep 3600"
    target.sh(f'su {target.user} -c "cd; {big}" >/dev/null 2>&1')
    target.wait_for("the machine to be busy", '[ -n "$(qselect -s R)" ]')
    request = "-l select=$((n % 97 + 1)):ncpus=$((n % 61 + 4)):mem=$((n * 3))mb:hbmem=1gb -l walltime=$((n + 60))"
    (target.work / "submit").write_text(f"cd; for n in $(seq {jobs}); do {qsub} {request} -- /bin/true; done")
    target.sh(
        f"qmgr -c 'set server scheduling = false'; export PBS_EXEC; su {target.user} -c sh < {target.work}/submit >/dev/null 2>&1;"
        "qmgr -c 'set server scheduling = true, scheduler_iteration = 3600'; sleep 2"
    )
    target.wait_for("the scheduling cycle to end", "qstat -B | grep -q Active", 1800)
    bare = median(lambda: target.sh("{ qstat -f; pbsnodes -av; } >/dev/null"), 3) + empty(target)
    beside = "`qstat -f`, `pbsnodes -av` and an empty playbook"
    plays = {
        "`explain` for all": ("explain", {"pbs_job": "all"}, "under 5 s"),
        "`explain` for one": ("explain", {"pbs_job": target.sh("qselect -s Q | tail -n 1").output.strip()}, ""),
        "`doctor` with all": ("doctor", {"pbs_doctor_fail_on": "never"}, ""),
    }
    for work, (name, variables, goal) in plays.items():
        ours = median(lambda: target.play(f"hpcops.pbs.{name}", **variables), 3)  # noqa: B023
        row(f"{work} of {jobs:,} waiting jobs, {vnodes:,} vnodes", ours, beside, bare, goal)
    target.sh("qmgr -c 'set server scheduling = false'; qselect | xargs qdel -W force")
    target.sh("qmgr -c 'set server scheduling = true, scheduler_iteration = 600'")
