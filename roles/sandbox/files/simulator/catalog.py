"""What each PBS version has when it is new."""

VERSIONS = ("13.0.406", "14.1.2", "18.1.4", "23.06.06")
TYPES = ("string", "string_array", "long", "size", "float", "boolean")


def builtin_resources(major: int) -> dict[str, list[str]]:
    """Name to [type, flag], in the order in which PBS lists a queue's or a job's values."""
    rows = (
        "cput:time:m mem:size:hqnm walltime:time:m min_walltime:time: max_walltime:time: ncpus:long:hqnm "
        "naccelerators:long:hqnm select:string: place:string:m nodes:string: nodect:long:q arch:string:hm "
        "vntype:string_array:h mpiprocs:long:hq ompthreads:long:h file:size:m pmem:size:m vmem:size:hqnm "
        "pvmem:size:m nice:long:m pcput:time:m host:string:h vnode:string:h software:string: site:string:m "
        "aoe:string_array:h preempt_targets:string_array: accelerator:boolean:hm accelerator_model:string:hm "
        "accelerator_memory:size:hqnm accelerator_group:string_array:h "
    )
    rows += (
        "hbmem:size:hqnm eoe:string_array:h soft_walltime:time: pstate:string:m" if major >= 18 else "netwins:long:hqnm"
    )
    return {row.split(":")[0]: row.split(":")[1:] for row in rows.split()}


def _ordered(text: str) -> dict[str, str]:
    return {name: kind or "string" for name, _, kind in (row.partition(":") for row in text.split())}


# Attribute to kind, in the order in which PBS prints them. "fixed" ones cannot be set.
_LIMITS = (
    "max_run:limit max_run_res:limits max_run_soft:limit max_run_res_soft:limits max_user_run:long max_group_run:long "
    "max_user_res:resources max_group_res:resources max_user_run_soft:long max_group_run_soft:long "
)
ATTRIBUTES = {
    "server": _ordered(
        "server_state:fixed server_host:fixed scheduling:boolean max_running:long max_queued:limit "
        f"max_queued_res:limits {_LIMITS} total_jobs:fixed state_count:fixed acl_host_enable:boolean acl_hosts:acl "
        "acl_resv_user_enable:boolean acl_resv_users:acl acl_user_enable:boolean acl_users:acl acl_roots:acl "
        "managers:acl operators:acl default_queue log_events:long mailer mail_from query_other_jobs:boolean "
        "resources_available:resources resources_default:resources default_chunk:resources resources_max:resources "
        "scheduler_iteration:long comment flatuid:boolean FLicenses:fixed resv_enable:boolean node_fail_requeue:long "
        "max_array_size:long node_group_enable:boolean node_group_key:string_array default_qdel_arguments "
        "default_qsub_arguments rpp_retry:long rpp_highwater:long pbs_license_info pbs_license_min:long "
        "pbs_license_max:long pbs_license_linger_time:long license_count:fixed pbs_version:fixed job_sort_formula "
        "eligible_time_enable:boolean reserve_retry_init:long job_history_enable:boolean job_history_duration:time "
        "provision_enable:fixed max_concurrent_provision:long backfill_depth:long job_requeue_timeout:time "
        "restrict_res_to_release_on_suspend:string_array power_provisioning:boolean max_job_sequence_id:long"
    ),
    "sched": _ordered(
        "sched_host pbs_version:fixed sched_cycle_length:time do_not_span_psets:boolean only_explicit_psets:boolean "
        "sched_preempt_enforce_resumption:boolean job_sort_formula_threshold:float throughput_mode:boolean "
        "job_run_wait opt_backfill_fuzzy partition sched_port:long sched_priv sched_log scheduling:boolean "
        "scheduler_iteration:long comment state:fixed preempt_queue_prio:long preempt_prio preempt_order preempt_sort "
        "log_events:long server_dyn_res_alarm:long"
    ),
    "queue": _ordered(
        "queue_type Priority:long max_queuable:long total_jobs:fixed state_count:fixed max_running:long "
        "max_queued:limit max_queued_res:limits acl_host_enable:boolean acl_hosts:acl acl_user_enable:boolean "
        "acl_users:acl from_route_only:boolean resources_max:resources resources_min:resources "
        "resources_default:resources max_array_size:long comment acl_group_enable:boolean acl_groups:acl "
        f"default_chunk:resources resources_available:resources kill_delay:long {_LIMITS} hasnodes:fixed "
        "node_group_key:string_array backfill_depth:long route_destinations:string_array route_held_jobs:boolean "
        "route_waiting_jobs:boolean route_retry_time:long route_lifetime:long enabled:boolean started:boolean partition"
    ),
    "node": _ordered(
        "Mom:fixed Port:fixed pbs_version:fixed ntype:fixed state pcpus:fixed Priority:long jobs:fixed max_running:long "
        "max_user_run:long max_group_run:long resources_available:resources resources_assigned:fixed queue comment "
        "resv_enable:boolean no_multinode_jobs:boolean sharing:fixed provision_enable:boolean current_aoe "
        "in_multivnode_host:fixed license:fixed partition last_state_change_time:fixed"
    ),
}
ROUTE_ONLY = {"route_destinations", "route_held_jobs", "route_waiting_jobs", "route_retry_time", "route_lifetime"}
EXECUTION_ONLY = {"default_chunk", "resources_available", "kill_delay", "node_group_key", "max_run", "max_run_res"}
OLD_LIMITS = {"max_running", "max_user_run", "max_group_run", "max_user_res", "max_group_res", "max_queuable"}


def _pairs(text: str) -> dict[str, str]:
    return dict(row.split("=") for row in text.split())


def server_defaults(major: int) -> dict[str, str]:
    text = (
        "scheduling=True default_queue=workq log_events=511 mail_from=adm query_other_jobs=True "
        "resources_default.ncpus=1 default_chunk.ncpus=1 scheduler_iteration=600 resv_enable=True "
        "node_fail_requeue=310 max_array_size=10000 pbs_license_min=0 pbs_license_max=2147483647 "
        "pbs_license_linger_time=31536000 eligible_time_enable=False max_concurrent_provision=5 "
    )
    if major >= 18:
        text += "power_provisioning=False "
    if major >= 20:
        text += "mailer=/usr/sbin/sendmail restrict_res_to_release_on_suspend=ncpus max_job_sequence_id=9999999"
    return _pairs(text)


def sched_defaults(major: int) -> dict[str, str]:
    values = _pairs("sched_host=sdb sched_cycle_length=00:20:00")
    if major >= 18:
        values |= _pairs("scheduling=True scheduler_iteration=600 state=idle")
    if major == 18:
        values["sched_port"] = "15004"
    if major >= 20:
        values |= _pairs(
            "throughput_mode=True job_run_wait=runjob_hook partition=pbs-default preempt_queue_prio=150 "
            "preempt_order=SCR preempt_sort=min_time_since_start log_events=767 server_dyn_res_alarm=30"
        )
        values["preempt_prio"] = "express_queue, normal_jobs"
    return values


def hook_events(major: int) -> list[str]:
    names = (
        "queuejob postqueuejob:20 modifyjob modifyvnode:20 management:20 resvsub modifyresv:20 movejob jobobit:20 "
        "runjob provision periodic:18 resv_confirm:20 resv_begin:20 resv_end:20 execjob_begin execjob_prologue "
        "execjob_epilogue execjob_preterm execjob_end exechost_periodic execjob_launch exechost_startup "
        "execjob_attach execjob_resize:20 execjob_abort:20 execjob_postsuspend:20 execjob_preresume:20"
    )
    return [name for name, _, since in (row.partition(":") for row in names.split()) if major >= int(since or 0)]


HOOK_DEFAULTS = _pairs(
    "type=site enabled=true event= user=pbsadmin alarm=30 freq= order=1 debug=false fail_action=none"
)


def stock_hooks(major: int, cray: bool) -> dict[str, dict[str, str]]:
    rows = {}
    if major < 20:
        rows["PBS_ibwins"] = "event=queuejob order=0"
    if major >= 18:
        rows["PBS_alps_inventory_check"] = f"event=exechost_periodic alarm=90 freq=300 enabled={str(cray).lower()}"
    if major < 20:
        rows["PBS_translate_mpp"] = (
            f"event=queuejob,resvsub alarm=90 order=1000 enabled={str(cray and major < 18).lower()}"
        )
    if major >= 18:
        rows["PBS_xeon_phi_provision"] = "event=provision alarm=1800"
        rows["PBS_power"] = (
            "event=periodic,execjob_begin,execjob_prologue,execjob_epilogue,execjob_end,exechost_periodic,"
            "exechost_startup alarm=180 freq=300 order=2000"
        )
        later = "execjob_resize,execjob_abort,execjob_postsuspend,execjob_preresume," if major >= 20 else ""
        rows["pbs_cgroups"] = (
            f"type=site event=execjob_begin,execjob_epilogue,execjob_end,execjob_launch,execjob_attach,{later}"
            "exechost_periodic,exechost_startup alarm=90 freq=120 order=100 fail_action=offline_vnodes"
        )
    if major >= 20:
        rows["PBS_cray_atom"] = "event=execjob_begin,execjob_end alarm=300 order=100 fail_action=offline_vnodes"
    return {name: HOOK_DEFAULTS | _pairs("type=pbs enabled=false " + row) for name, row in rows.items()}


def sched_config(major: int, cray: bool) -> str:
    names = "ncpus, mem, arch, host, vnode, " + ("aoe, eoe" if major >= 18 else "netwins, aoe")
    if cray:
        names += ", vntype, hbmem" if major >= 18 else ", vntype"
    text = (
        "# The scheduler's settings: key, value, and for some keys all, prime or non_prime.\n"
        "round_robin: False\tall\nby_queue: True\t\tprime\nby_queue: True\t\tnon_prime\nstrict_ordering: false\tALL\n"
        'node_sort_key: "sort_priority HIGH"\tALL\nprovision_policy: "aggressive_provision"\n'
        f'\n# Jobs are placed by these resources only.\nresources: "{names}"\n\n'
        "smp_cluster_dist: pack\nfair_share: false\tALL\npreemptive_sched: true\tALL\ndedicated_prefix: ded\n"
    )
    if major < 20:
        text += "help_starving_jobs:\ttrue\tALL\npreempt_queue_prio:\t150\nlog_filter: 3328\n"
    return text
