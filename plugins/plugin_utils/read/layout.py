"""Where each reply stands in a snapshot. The paths are those of PBS's own pbs_snapshot."""

SERVER = "server/qstat_Bf.out"
PRINTED = "server/qmgr_ps.out"
QUEUE_STATUS = "server/qstat_Qf.out"
RESOURCEDEF = "server_priv/resourcedef"
HOOK_FILES = "server_priv/hooks/"
SCHEDS = "scheduler/qmgr_lsched.out"
PRINTED_SCHEDS = "scheduler/qmgr_psched.out"
# Ours alone: the host's clock, and a file that is there if the default scheduler's process is not.
LOCAL_TIME, SCHEDULER_STOPPED = "scheduler/local_time.out", "scheduler/stopped"
VNODES = "node/pbsnodes_va.out"
# Ours alone: a vnode for each attribute that no OpenPBS has.
PRINTED_SAMPLE_VNODES = "node/qmgr_pn_samples.out"
HOOKS = "hook/qmgr_ph_default.out"
BUILTIN_HOOKS = "hook/qmgr_lpbshook.out"
JOBS = "job/qstat_f.out"
RESERVATIONS = "reservation/pbs_rstat_f.out"
ENGINE = "alps/engine.xml"
SYSTEM = "alps/system.xml"
INVENTORY = "alps/inventory.xml"
ABOUT = "hpcops.json"
# Ours alone: a record for each MoM's host, with the files of its mom_priv.
MOMS = "mom/"
# Facts about runs in progress, which are never saved.
LIVE = "live/"
HOME, UNSTARTED = LIVE + "home", LIVE + "unstarted/"
DELETION, RESTARTED = LIVE + "deletion", LIVE + "restarted"


def sched_config(sched: str) -> str:
    return "sched_priv/sched_config" if sched == "default" else f"sched_priv_{sched}/sched_config"
