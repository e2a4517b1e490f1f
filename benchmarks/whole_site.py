"""Configuring many MoMs, and creating many nodes."""

from .report import HERE, median, row
from .target import Target, playbook, timed

MOMS, NODES = 100, 1000
SCRIPT = "#!/bin/sh\nexit 0\n"


def moms(target: Target, count: int) -> None:
    """Always on a sandbox, since neither side calls a PBS command on these hosts."""
    box = target.work / "moms"
    playbook("hpcops.pbs.sandbox", None, sandbox_dir=box, sandbox_hosts=f"n[1-{MOMS}]", sandbox_moms=[f"n[1-{MOMS}]"])
    (box / "script").write_text(SCRIPT)
    (box / "config.j2").write_text("$clienthost sdb\n$max_load {{ load }}\n")
    files = {name: {"src": str(box / "script")} for name in ("prologue", "epilogue")}
    inventory = box / "inventory.yml"
    timed("sh", "-c", f'for conf in {box}/moms/*/pbs.conf; do PBS_CONF_FILE="$conf" {box}/bin/pbs_mom; done')
    try:
        plain_change = playbook(HERE / "plain_moms.yml", inventory, box=box, load=8).seconds
        plain = playbook(HERE / "plain_moms.yml", inventory, box=box, load=8).seconds
        for script in box.glob("moms/*/mom_priv/*logue"):
            script.unlink()
        variables = {"pbs_mom_config": {"$max_load": 9}, "pbs_mom_files": files, "pbs_upgrade_dir": box / "records"}
        change = playbook("hpcops.pbs.site", inventory, **variables).seconds
        ours = median(lambda: playbook("hpcops.pbs.site", inventory, **variables), 3)
    finally:
        for lock in box.glob("moms/*/mom_priv/mom.lock"):
            lock.unlink()
    beside = "a play of `template`, `copy` and a handler"
    row(f"`site`, nothing to change on {MOMS} MoMs", ours, beside, plain, "3 times faster")
    row("the same, with three files to write", change, beside, plain_change, "")


def nodes(target: Target, count: int) -> None:
    """On a real PBS the names bench1 to bench1000 must have addresses, on which nothing answers."""
    names = f"bench[1-{NODES}]"
    target.start_afresh(11)
    site = {"pbs_resources": {"rack": {"flag": "h"}}}
    target.play("hpcops.pbs.site", **site)
    rules = [
        {"names": f"bench[{first}-{first + 39}]", "resources": {"rack": f"r{first}"}, "attributes": {"priority": 2}}
        for first in range(1, NODES, 40)
    ]
    ours = target.play("hpcops.pbs.site", pbs_nodes=[{"names": names}], pbs_vnodes=rules, **site).seconds
    target.start_afresh(11)
    target.play("hpcops.pbs.site", **site)
    bare = target.sh(f"seq {NODES} | sed 's/^/create node bench/' | qmgr").seconds
    row(f"creating {NODES:,} nodes with their values", ours, "a qmgr batch that only creates them", bare, "1.5 times")
