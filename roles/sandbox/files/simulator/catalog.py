"""What each PBS version has when it is new."""

VERSIONS = ("13.0.406", "14.1.2", "18.1.4", "19.1.3", "20.0.1", "22.05.11", "23.06.06")
TYPES = ("string", "string_array", "long", "size", "float", "boolean")


def _words(text: str, major: int | None) -> list[str]:
    """A word that ends in <N went with version N, and one that ends in >N came with it."""
    found = []
    for word in text.split():
        word, _, gone = word.partition("<")
        word, _, came = word.partition(">")
        if major is None or int(came or 0) <= major < int(gone or 99):
            found.append(word)
    return found


def builtin_resources(major: int) -> dict[str, list[str]]:
    """Name to [type, flag], in the order in which PBS lists a queue's or a job's values."""
    rows = """
        cput:time:m mem:size:hqnm walltime:time:m min_walltime:time: max_walltime:time: ncpus:long:hqnm
        naccelerators:long:hqnm select:string: place:string:m nodes:string: nodect:long:qr arch:string:hm
        vntype:string_array:h mpiprocs:long:hq ompthreads:long:h file:size:m pmem:size:m vmem:size:hqnm
        pvmem:size:m nice:long:m pcput:time:m host:string:h vnode:string:h software:string: site:string:m
        aoe:string_array:h preempt_targets:string_array: accelerator:boolean:hm accelerator_model:string:hm
        accelerator_memory:size:hqnm accelerator_group:string_array:h hbmem:size:hqnm>18 eoe:string_array:h>18
        soft_walltime:time:r>18 pstate:string:m>18 netwins:long:hqnr<18 cpupercent:long:r start_time:long:r
        ssinodes:long:m energy:float:r>18 exec_vnode:string:r hpm:long:qm nchunk:long:hr nodemask:string:rm
        partition:string:rm pcap_accelerator:long:m>18 pcap_node:long:m>18 pgov:string:m>18 resc:string_array:
        mpparch:string:<20 mpphost:string:<20 mpplabels:string:<20 mppnodes:string:<20 mppdepth:long:<20
        mppnppn:long:<20 mppt:time:<20 mppwidth:long:<20 mppmem:size:<20
    """
    found = (word.split(":") for word in _words(rows, major))
    return {name: [kind, flag if major >= 20 else flag.replace("m", "")] for name, kind, flag in found}


# Attribute and kind, in the order in which PBS prints them. "fixed" ones cannot be set.
_LIMITS = """
    max_run:limit max_run_res:limits max_run_soft:limit max_run_res_soft:limits max_user_run:long max_group_run:long
    max_user_res:resources max_group_res:resources max_user_run_soft:long max_group_run_soft:long
    max_user_res_soft:resources max_group_res_soft:resources
"""
_BOTH = "require_cred require_cred_enable:boolean queued_jobs_threshold:limit queued_jobs_threshold_res:limits"
_ATTRIBUTES = {
    "server": f"""
        server_state:fixed server_host:fixed scheduling:boolean max_running:long max_queued:limit
        max_queued_res:limits {_LIMITS} total_jobs:fixed state_count:fixed acl_host_enable:boolean acl_hosts:acl
        acl_host_moms_enable:boolean>18 acl_resv_host_enable:boolean acl_resv_hosts:acl acl_resv_group_enable:boolean
        acl_resv_groups:acl acl_resv_user_enable:boolean acl_resv_users:acl acl_user_enable:boolean acl_users:acl
        acl_roots:acl managers:acl operators:acl default_queue log_events:long mailer>22 mail_from
        query_other_jobs:boolean resources_available:resources resources_default:resources default_chunk:resources
        resources_max:resources resources_assigned:fixed system_cost:long scheduler_iteration:long comment default_node
        node_pack:boolean flatuid:boolean FLicenses:fixed<22 resv_enable:boolean node_fail_requeue:long
        max_array_size:long {_BOTH} node_group_enable:boolean node_group_key:string_array default_qdel_arguments
        default_qsub_arguments rpp_retry:long rpp_highwater:long pbs_license_info pbs_license_file_location<20
        pbs_license_min:long pbs_license_max:long pbs_license_linger_time:long license_count:fixed pbs_version:fixed
        job_sort_formula pnames:string_array eligible_time_enable:boolean reserve_retry_init:long
        reserve_retry_cutoff:long<20 reserve_retry_time:long>20 job_history_enable:boolean job_history_duration:time
        provision_enable:fixed max_concurrent_provision:long provision_timeout:fixed resv_post_processing_time:time
        backfill_depth:long job_requeue_timeout:time python_restart_max_hooks:long>18
        python_restart_max_objects:long>18 python_restart_min_interval:time>18 jobscript_max_size:size
        restrict_res_to_release_on_suspend:string_array>18 power_provisioning:fixed show_hidden_attribs:boolean>18
        sync_mom_hookfiles_timeout:long>18 rpp_max_pkt_check:long>18 max_job_sequence_id:long>19
        single_signon_password_enable:boolean<20 acl_krb_realm_enable:boolean>22 acl_krb_realms:acl>22
        acl_krb_submit_realms:acl>22 cred_renew_enable:boolean>22 cred_renew_tool>22 cred_renew_period:time>22
        cred_renew_cache_period:time>22""",
    "sched": """
        sched_host:fixed<18 sched_host>18 pbs_version:fixed<22 sched_cycle_length:time do_not_span_psets:boolean
        only_explicit_psets:boolean>18 sched_preempt_enforce_resumption:boolean preempt_targets_enable:boolean
        job_sort_formula_threshold:float throughput_mode:boolean job_run_wait>22 opt_backfill_fuzzy partition>18
        sched_port:long>18<22 sched_priv>18 sched_log>18 scheduling:boolean>18 scheduler_iteration:long>18
        sched_user>18 comment>18 state:fixed>18 preempt_queue_prio:long>20 preempt_prio>20 preempt_order>20
        preempt_sort>20 log_events:long>20 job_sort_formula>20 server_dyn_res_alarm:long>20 attr_update_period:long>22""",
    "queue": f"""
        queue_type Priority:long max_queuable:long total_jobs:fixed state_count:fixed max_running:long
        max_queued:limit max_queued_res:limits acl_host_enable:boolean acl_hosts:acl acl_user_enable:boolean
        acl_users:acl from_route_only:boolean resources_max:resources resources_min:resources
        resources_default:resources {_BOTH} max_array_size:long comment>18 acl_group_enable:boolean acl_groups:acl
        checkpoint_min:long rendezvous_retry:long reserved_expedite:long reserved_sync:long default_chunk:resources
        resources_available:resources resources_assigned:fixed kill_delay:long {_LIMITS} hasnodes:fixed
        node_group_key:string_array backfill_depth:long route_destinations:string_array alt_router:boolean
        route_held_jobs:boolean route_waiting_jobs:boolean route_retry_time:long route_lifetime:long enabled:boolean
        started:boolean partition>18""",
    "node": """
        Mom:fixed Port:fixed pbs_version:fixed ntype:fixed state pcpus:fixed Priority:long jobs:fixed max_running:long
        max_user_run:long max_group_run:long no_tasks:boolean pnames:string_array resources_available:resources
        resources_assigned:fixed queue comment resv_enable:boolean no_multinode_jobs:boolean resv:fixed sharing:fixed
        provision_enable:boolean current_aoe in_multivnode_host:long license:fixed vnode_pool:long>18
        power_provisioning:boolean>18 current_eoe>18 partition>18 poweroff_eligible:boolean>18
        last_state_change_time:fixed last_used_time:fixed""",
}


def attributes(kind: str, major: int | None = None) -> dict[str, str]:
    """Without a version, those of any."""
    rows = (word.partition(":") for word in _words(_ATTRIBUTES[kind], major))
    return {name: value_kind or "string" for name, _, value_kind in rows}


ATTRIBUTES = {kind: attributes(kind) for kind in _ATTRIBUTES}
ROUTE_ONLY = {name for name in ATTRIBUTES["queue"] if name.startswith("route_")} | {"alt_router"}
EXECUTION_ONLY = {word.partition(":")[0] for word in _LIMITS.split()} | set(
    """default_chunk resources_available kill_delay node_group_key backfill_depth checkpoint_min rendezvous_retry
    reserved_expedite reserved_sync partition""".split()
)
OLD_LIMITS = {"max_running", "max_user_run", "max_group_run", "max_user_res", "max_group_res", "max_queuable"}
OLD_LIMITS |= {f"{name}_soft" for name in OLD_LIMITS if name.startswith(("max_user", "max_group"))}


def _pairs(text: str) -> dict[str, str]:
    return dict(row.split("=") for row in text.split())


def server_defaults(major: int) -> dict[str, str]:
    text = (
        "scheduling=True default_queue=workq log_events=511 mail_from=adm query_other_jobs=True "
        "resources_default.ncpus=1 default_chunk.ncpus=1 scheduler_iteration=600 resv_enable=True "
        "node_fail_requeue=310 max_array_size=10000 pbs_license_min=0 pbs_license_max=2147483647 "
        "pbs_license_linger_time=31536000 eligible_time_enable=False max_concurrent_provision=5 "
    )
    text += "power_provisioning=False>18 max_job_sequence_id=9999999>19 mailer=/usr/sbin/sendmail>22 "
    return _pairs(" ".join(_words(text + "restrict_res_to_release_on_suspend=ncpus>23", major)))


def server_fallbacks(major: int) -> dict[str, str]:
    """What comes back when an attribute is unset."""
    names = """scheduling>20 log_events>20 mail_from>20 mailer>22 query_other_jobs>20 resources_default.ncpus>20
        scheduler_iteration>20 resv_enable>20 max_array_size>20 pbs_license_min>20 pbs_license_max>22
        pbs_license_linger_time>20 eligible_time_enable>20 max_concurrent_provision>20"""
    return {name: server_defaults(major)[name] for name in _words(names, major)}


def server_values_at_start(major: int) -> dict[str, str]:
    """What an older server gives an unset attribute when it starts."""
    names = """scheduler_iteration<20 resv_enable<20 node_fail_requeue<20 max_array_size<20 pbs_license_min<20
        pbs_license_max<20 pbs_license_linger_time<20 eligible_time_enable<20 max_concurrent_provision<20"""
    return {name: server_defaults(major)[name] for name in _words(names, major)}


def sched_defaults(major: int) -> dict[str, str]:
    text = """sched_host=sdb sched_cycle_length=00:20:00 scheduling=True>18 scheduler_iteration=600>18 state=idle>18
        sched_port=15004>18<22 throughput_mode=True>22 job_run_wait=runjob_hook>22 partition=pbs-default>22
        preempt_queue_prio=150>20 preempt_order=SCR>20 preempt_sort=min_time_since_start>20 log_events=767>20
        server_dyn_res_alarm=30>20"""
    values = _pairs(" ".join(_words(text, major)))
    return values | ({"preempt_prio": "express_queue, normal_jobs"} if major >= 20 else {})


def sched_fallbacks(major: int) -> dict[str, str]:
    stay_unset = _words("sched_port sched_host<22 scheduler_iteration<20", major)
    return {name: text for name, text in sched_defaults(major).items() if name not in stay_unset}


def hook_events(major: int) -> list[str]:
    names = """
        queuejob postqueuejob>23 modifyjob modifyvnode>22 management>20 resvsub modifyresv>22 movejob jobobit>22
        runjob provision periodic>18 resv_confirm>22 resv_begin>22 resv_end>19 execjob_begin execjob_prologue
        execjob_epilogue execjob_preterm execjob_end exechost_periodic execjob_launch exechost_startup
        execjob_attach execjob_resize>19 execjob_abort>20 execjob_postsuspend>20 execjob_preresume>20
    """
    return _words(names, major)


HOOK_DEFAULTS = _pairs(
    "type=site enabled=true event= user=pbsadmin alarm=30 freq= order=1 debug=false fail_action=none"
)


def stock_hooks(major: int, cray: bool) -> dict[str, dict[str, str]]:
    rows = {}
    if major < 18:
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
        later = "".join(_words("execjob_resize,>19 execjob_abort,execjob_postsuspend,execjob_preresume,>20", major))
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
    if major < 22:
        text += "help_starving_jobs:\ttrue\tALL\n"
    if major < 20:
        text += "preempt_queue_prio:\t150\nlog_filter: 3328\n"
    return text
