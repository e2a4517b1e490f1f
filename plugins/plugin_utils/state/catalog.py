"""What PBS versions build in: resources, attributes, defaults and hook events."""

from functools import cache

from .model import Resource, Values

NEWEST = "23.06.06"
# Earlier schedulers compare a job-wide boolean with the queue's and the server's, and take an unset one for False.
JOB_WIDE_BOOLEANS_FROM = 22
# Earlier servers lack the flag m, and tell a MoM of none of a job's custom resources.
MOM_FLAG_FROM = 20
CUSTOM_TYPES = ("string", "string_array", "long", "size", "float", "boolean")


def unset_first(major: int) -> str:
    """The direction of a node_sort_key that puts first the vnodes on which a consumable resource is unset."""
    return "HIGH" if major >= 20 else "LOW"


def _rows(text: str, major: int) -> list[list[str]]:
    """Rows are name:field:..., followed by @N if they came with version N, or by @-N if they went with it."""
    rows = (row.partition("@") for row in text.split())
    return [
        row.split(":")
        for row, _, when in rows
        if not when or (major >= int(when) if int(when) > 0 else major < -int(when))
    ]


_RESOURCES = """
    cput:time: mem:size:hqn walltime:time: min_walltime:time: max_walltime:time: soft_walltime:time:@18 ncpus:long:hqn
    naccelerators:long:hqn select:string: place:string: nodes:string: nodect:long:qr arch:string:h nchunk:long:hr
    netwins:long:hqnr@-18 vntype:string_array:h mpiprocs:long:hq ompthreads:long:h cpupercent:long:r energy:float:r@18
    file:size: pmem:size: vmem:size:hqn pvmem:size: nice:long: pcput:time: host:string:h vnode:string:h
    resc:string_array: software:string: site:string: exec_vnode:string:r start_time:long:r partition:string:r
    mpphost:string:@-20 mpparch:string:@-20 mpplabels:string:@-20 mppwidth:long:@-20 mppdepth:long:@-20
    mppnppn:long:@-20 mppnodes:string:@-20 mppmem:size:@-20 mppt:time:@-20 aoe:string_array:h eoe:string_array:h@18
    preempt_targets:string_array: accelerator:boolean:h accelerator_model:string:h accelerator_memory:size:hqn
    accelerator_group:string_array:h hbmem:size:hqn@17 pstate:string:@18 pgov:string:@18 pcap_node:long:@18
    pcap_accelerator:long:@18
"""


@cache
def builtin_resources(major: int) -> dict[str, Resource]:
    return {name: Resource(name, kind, flag, builtin=True) for name, kind, flag in _rows(_RESOURCES, major)}


# The attributes that an admin can set. `resources` and `limits` hold a value for each resource.
_LIMITS = """
    max_running:long max_queued:limit max_queued_res:limits max_run:limit max_run_res:limits max_run_soft:limit
    max_run_res_soft:limits max_user_run:long max_group_run:long max_user_res:resources max_group_res:resources
    max_user_run_soft:long max_group_run_soft:long max_user_res_soft:resources max_group_res_soft:resources
    queued_jobs_threshold:limit queued_jobs_threshold_res:limits
"""
_SERVER_AND_QUEUE = f"""{_LIMITS}
    acl_host_enable:boolean acl_hosts:set acl_user_enable:boolean acl_users:set resources_available:resources
    resources_default:resources resources_max:resources default_chunk:resources comment:string max_array_size:long
    node_group_key:string_array backfill_depth:long require_cred:string require_cred_enable:boolean
"""
_ATTRIBUTES = {
    "server": f"""{_SERVER_AND_QUEUE}
        scheduling:boolean acl_host_moms_enable:boolean@18 acl_resv_host_enable:boolean acl_resv_hosts:set
        acl_resv_group_enable:boolean acl_resv_groups:set acl_resv_user_enable:boolean acl_resv_users:set acl_roots:set
        managers:set operators:set default_queue:string log_events:long mailer:string@20 mail_from:string
        query_other_jobs:boolean scheduler_iteration:long default_node:string node_pack:boolean flatuid:boolean
        resv_enable:boolean node_fail_requeue:long node_group_enable:boolean default_qdel_arguments:string
        default_qsub_arguments:string rpp_retry:long rpp_highwater:long rpp_max_pkt_check:long pbs_license_info:string
        pbs_license_min:long pbs_license_max:long pbs_license_linger_time:long job_sort_formula:string pnames:string_array
        eligible_time_enable:boolean reserve_retry_time:long@20 reserve_retry_init:long reserve_retry_cutoff:long@-20
        job_history_enable:boolean job_history_duration:time max_concurrent_provision:long job_requeue_timeout:time
        resv_post_processing_time:time python_restart_max_hooks:long python_restart_max_objects:long
        python_restart_min_interval:time jobscript_max_size:size restrict_res_to_release_on_suspend:string_array@18
        sync_mom_hookfiles_timeout:long max_job_sequence_id:long@19 acl_krb_realm_enable:boolean@20 acl_krb_realms:set@20
        acl_krb_submit_realms:set@20 cred_renew_enable:boolean@20 cred_renew_tool:string@20 cred_renew_period:time@20
        cred_renew_cache_period:time@20""",
    "queue": f"""{_SERVER_AND_QUEUE}
        queue_type:queue_type Priority:long max_queuable:long from_route_only:boolean resources_min:resources
        acl_group_enable:boolean acl_groups:set checkpoint_min:long kill_delay:long route_destinations:string_array
        alt_router:boolean route_held_jobs:boolean route_waiting_jobs:boolean route_retry_time:long route_lifetime:long
        enabled:boolean started:boolean partition:string@18""",
    "vnode": """
        state:state Priority:long max_running:long max_user_run:long max_group_run:long resources_available:resources
        queue:string comment:string resv_enable:boolean no_multinode_jobs:boolean provision_enable:boolean
        current_aoe:string power_provisioning:boolean@18 poweroff_eligible:boolean@18 partition:string@18""",
    "sched": """
        sched_cycle_length:time do_not_span_psets:boolean only_explicit_psets:boolean throughput_mode:boolean
        sched_preempt_enforce_resumption:boolean job_sort_formula_threshold:float opt_backfill_fuzzy:string
        scheduling:boolean@18 scheduler_iteration:long@18 comment:string@18 job_run_wait:string@20
        preempt_queue_prio:long@19 preempt_prio:string@19 preempt_order:string@19 preempt_sort:string@19
        log_events:long@20 job_sort_formula:string@20 server_dyn_res_alarm:long@20 attr_update_period:long@20""",
    "hook": "event:set enabled:boolean user:string alarm:long freq:long order:long debug:boolean fail_action:set",
}
# Those that only PBS sets, where they are not text.
REPORTED_KINDS = dict.fromkeys(("pcpus", "Port", "total_jobs", "in_multivnode_host", "sched_port"), "long")
REPORTED_KINDS |= dict.fromkeys(("hasnodes", "provision_enable", "power_provisioning"), "boolean")
REPORTED_KINDS["resources_assigned"] = "resources"
ROUTE_ONLY = frozenset(
    {"route_destinations", "alt_router", "route_held_jobs", "route_waiting_jobs", "route_retry_time", "route_lifetime"}
)
OLD_LIMITS = frozenset(
    [
        "max_running",
        "max_queuable",
        "max_user_run",
        "max_group_run",
        "max_user_res",
        "max_group_res",
        "max_user_run_soft",
        "max_group_run_soft",
        "max_user_res_soft",
        "max_group_res_soft",
    ]
)
NEW_LIMITS = frozenset({"max_queued", "max_queued_res", "max_run", "max_run_res", "max_run_soft", "max_run_res_soft"})
# Those whose entries name a user, group or project.
ENTITY_LIMITS = NEW_LIMITS | {"queued_jobs_threshold", "queued_jobs_threshold_res"}
EXECUTION_ONLY = (OLD_LIMITS | NEW_LIMITS) - {"max_running", "max_queuable", "max_queued", "max_queued_res"}
EXECUTION_ONLY |= {
    "default_chunk",
    "resources_available",
    "kill_delay",
    "checkpoint_min",
    "node_group_key",
    "backfill_depth",
}


@cache
def attributes(kind: str, major: int) -> dict[str, str]:
    return dict(_rows(_ATTRIBUTES[kind], major))


_FALLBACKS = {
    "server": """scheduler_iteration:600 max_concurrent_provision:5 scheduling:True@20 log_events:511@20 mail_from:adm@20
        mailer:/usr/sbin/sendmail@20 query_other_jobs:True@20 resources_default.ncpus:1@20 resv_enable:True@20
        max_array_size:10000@20 pbs_license_min:0 pbs_license_max:2147483647 pbs_license_linger_time:31536000
        eligible_time_enable:False@20""",
    "sched": """sched_cycle_length:1200 scheduling:True@18 scheduler_iteration:600@18 throughput_mode:True@20
        job_run_wait:runjob_hook@20 preempt_queue_prio:150@19 preempt_order:SCR@19 preempt_sort:min_time_since_start@19
        log_events:767@20 server_dyn_res_alarm:30@20""",
    "hook": "enabled:true user:pbsadmin alarm:30 order:1 debug:false fail_action:none",
}


@cache
def fallbacks(kind: str, major: int) -> Values:
    """What attributes show after they are unset."""
    values = dict(_rows(_FALLBACKS.get(kind, ""), major))
    return values | ({"preempt_prio": "express_queue, normal_jobs"} if kind == "sched" and major >= 19 else {})


def fresh_install(kind: str) -> Values:
    """What attributes show where no admin has touched them."""
    server = {
        "default_chunk.ncpus": "1",
        "node_fail_requeue": "310",
        "max_job_sequence_id": "9999999",
        "default_queue": "workq",
    }
    server["restrict_res_to_release_on_suspend"] = "ncpus"
    return fallbacks(kind, 23) | {"server": server, "vnode": {"resv_enable": "True", "state": "free"}}.get(kind, {})


_EVENTS = """
    queuejob postqueuejob@22 modifyjob modifyvnode@20 management@20 resvsub modifyresv@22 movejob jobobit@22 runjob
    provision periodic@18 resv_confirm@22 resv_begin@22 resv_end@19 execjob_begin execjob_prologue execjob_epilogue
    execjob_preterm execjob_end exechost_periodic execjob_launch exechost_startup execjob_attach execjob_resize@19
    execjob_abort@20 execjob_postsuspend@20 execjob_preresume@20
"""


def hook_events(major: int) -> list[str]:
    return [row[0] for row in _rows(_EVENTS, major)]
