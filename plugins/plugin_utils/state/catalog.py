"""What PBS versions build in: resources, attributes, defaults, hook events and the keys of sched_config.

tests/versions holds it to what six real servers answered. What came between OpenPBS 20 and 22 is listed from 21,
since PBS Pro 2021.1 may have it.
"""

import re
from functools import cache

from .model import Resource, Values, items
from .versions import NEWEST, Version

CUSTOM_TYPES = ("string", "string_array", "long", "size", "float", "boolean")


def unset_first(version: Version) -> str:
    """The direction of a node_sort_key that puts first the vnodes on which a consumable resource is unset."""
    return "HIGH" if version.sorts_unset_as_largest else "LOW"


def _rows(text: str, version: Version | None) -> list[list[str]]:
    """A row is name:field:..., and then @ and the versions that have it, unless all do. None asks for every row."""
    rows = (row.partition("@") for row in text.split())
    return [row.split(":") for row, _, span in rows if version is None or version.is_within(span)]


_RESOURCES = """
    cput:time: mem:size:hqn walltime:time: min_walltime:time: max_walltime:time: soft_walltime:time:r@18- ncpus:long:hqn
    naccelerators:long:hqn select:string: place:string: nodes:string: nodect:long:qr arch:string:h nchunk:long:hr
    netwins:long:hqnr@-18 vntype:string_array:h mpiprocs:long:hq ompthreads:long:h cpupercent:long:r energy:float:r@18-
    file:size: pmem:size: vmem:size:hqn pvmem:size: nice:long: pcput:time: host:string:h vnode:string:h
    resc:string_array: software:string: site:string: exec_vnode:string:r start_time:long:r partition:string:r
    mpphost:string:@-20 mpparch:string:@-20 mpplabels:string:@-20 mppwidth:long:@-20 mppdepth:long:@-20
    mppnppn:long:@-20 mppnodes:string:@-20 mppmem:size:@-20 mppt:time:@-20 aoe:string_array:h eoe:string_array:h@18-
    preempt_targets:string_array: accelerator:boolean:h accelerator_model:string:h accelerator_memory:size:hqn
    accelerator_group:string_array:h hbmem:size:hqn@17- pstate:string:@18- pgov:string:@18- pcap_node:long:@18-
    pcap_accelerator:long:@18- hpm:long:q ssinodes:long: nodemask:string:r
"""


@cache
def builtin_resources(version: Version) -> dict[str, Resource]:
    return {name: Resource(name, kind, flag, builtin=True) for name, kind, flag in _rows(_RESOURCES, version)}


# The attributes that an admin can set. `resources` and `limits` hold a value for each resource.
_LIMITS = """
    max_running:long max_queued:limit max_queued_res:limits max_run:limit max_run_res:limits max_run_soft:limit
    max_run_res_soft:limits max_user_run:long max_group_run:long max_user_res:resources max_group_res:resources
    max_user_run_soft:long max_group_run_soft:long max_user_res_soft:resources max_group_res_soft:resources
    queued_jobs_threshold:limit queued_jobs_threshold_res:limits
"""
_SERVER_AND_QUEUE = f"""{_LIMITS}
    acl_host_enable:boolean acl_hosts:set acl_user_enable:boolean acl_users:set resources_available:resources
    resources_default:resources resources_max:resources default_chunk:resources max_array_size:long
    node_group_key:string_array backfill_depth:long require_cred:string require_cred_enable:boolean
"""
_ATTRIBUTES = {
    "server": f"""{_SERVER_AND_QUEUE}
        comment:string scheduling:boolean acl_host_moms_enable:boolean@18- acl_resv_host_enable:boolean acl_resv_hosts:set
        acl_resv_group_enable:boolean acl_resv_groups:set acl_resv_user_enable:boolean acl_resv_users:set acl_roots:set
        managers:set operators:set default_queue:string log_events:long mailer:string@21- mail_from:string
        query_other_jobs:boolean scheduler_iteration:long default_node:string node_pack:boolean flatuid:boolean
        resv_enable:boolean node_fail_requeue:long node_group_enable:boolean default_qdel_arguments:string
        default_qsub_arguments:string rpp_retry:long rpp_highwater:long rpp_max_pkt_check:long@18- pbs_license_info:string
        pbs_license_min:long pbs_license_max:long pbs_license_linger_time:long job_sort_formula:string pnames:string_array
        eligible_time_enable:boolean reserve_retry_time:long@20- reserve_retry_init:long reserve_retry_cutoff:long@-20
        job_history_enable:boolean job_history_duration:time max_concurrent_provision:long job_requeue_timeout:time
        resv_post_processing_time:time python_restart_max_hooks:long@18- python_restart_max_objects:long@18-
        python_restart_min_interval:time@18- jobscript_max_size:size restrict_res_to_release_on_suspend:string_array@18-
        sync_mom_hookfiles_timeout:long@18- max_job_sequence_id:long@19- acl_krb_realm_enable:boolean@21- acl_krb_realms:set@21-
        acl_krb_submit_realms:set@21- cred_renew_enable:boolean@21- cred_renew_tool:string@21- cred_renew_period:time@21-
        cred_renew_cache_period:time@21- system_cost:long show_hidden_attribs:boolean@18-
        single_signon_password_enable:boolean@-20 pbs_license_file_location:string@-20""",
    "queue": f"""{_SERVER_AND_QUEUE}
        queue_type:queue_type Priority:long max_queuable:long from_route_only:boolean resources_min:resources
        acl_group_enable:boolean acl_groups:set checkpoint_min:long kill_delay:long route_destinations:string_array
        alt_router:boolean route_held_jobs:boolean route_waiting_jobs:boolean route_retry_time:long route_lifetime:long
        enabled:boolean started:boolean partition:string@18- comment:string@18- rendezvous_retry:long
        reserved_expedite:long reserved_sync:long""",
    "vnode": """
        state:state Priority:long max_running:long max_user_run:long max_group_run:long resources_available:resources
        queue:string comment:string resv_enable:boolean no_multinode_jobs:boolean provision_enable:boolean
        current_aoe:string power_provisioning:boolean@18- poweroff_eligible:boolean@18- partition:string@18-
        vnode_pool:long@18- no_tasks:boolean pnames:string_array in_multivnode_host:long current_eoe:string@18-""",
    "sched": """
        sched_cycle_length:time do_not_span_psets:boolean only_explicit_psets:boolean@18- throughput_mode:boolean
        sched_preempt_enforce_resumption:boolean job_sort_formula_threshold:float opt_backfill_fuzzy:string
        scheduling:boolean@18- scheduler_iteration:long@18- comment:string@18- job_run_wait:string@21-
        preempt_queue_prio:long@20- preempt_prio:string@20- preempt_order:string@20- preempt_sort:string@20-
        log_events:long@20- job_sort_formula:string@20- server_dyn_res_alarm:long@20- attr_update_period:long@21-
        preempt_targets_enable:boolean sched_host:string@18- sched_port:long@18-22 sched_user:string@18-""",
    "hook": "event:set enabled:boolean user:string alarm:long freq:long order:long debug:boolean fail_action:set",
}
# Shown, but not for an admin to set, or set only on a further scheduler.
READ_ONLY = {
    "server": """FLicenses license_count resources_assigned server_host server_state state_count total_jobs pbs_version
        power_provisioning provision_enable provision_timeout has_runjob_hook""".split(),
    "queue": "hasnodes resources_assigned state_count total_jobs".split(),
    "vnode": """Mom Port jobs ntype pbs_version pcpus resources_assigned resv sharing license license_info topology_info
        last_state_change_time last_used_time maintenance_jobs server_instance_id""".split(),
    "sched": "pbs_version state partition sched_priv sched_log sched_host".split(),
}
ONLY_AT_CREATION = frozenset({"vnode_pool"})
# Those that only PBS sets, where they are not text.
REPORTED_KINDS = dict.fromkeys(("pcpus", "Port", "total_jobs"), "long")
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
    "partition",
    "rendezvous_retry",
    "reserved_expedite",
    "reserved_sync",
}


@cache
def attributes(kind: str, version: Version) -> dict[str, str]:
    return dict(_rows(_ATTRIBUTES[kind], version))


_FALLBACKS = {
    "server": """scheduler_iteration:600@20- max_concurrent_provision:5@20- scheduling:True@20- log_events:511@20- mail_from:adm@20-
        mailer:/usr/sbin/sendmail@21- query_other_jobs:True@20- resources_default.ncpus:1@20- resv_enable:True@20-
        max_array_size:10000@20- pbs_license_min:0@20- pbs_license_max:2147483647@21- pbs_license_linger_time:31536000@20-
        eligible_time_enable:False@20-""",
    "sched": """sched_cycle_length:1200 scheduling:True@18- scheduler_iteration:600@20- throughput_mode:True@21-
        job_run_wait:runjob_hook@21- preempt_queue_prio:150@20- preempt_order:SCR@20- preempt_sort:min_time_since_start@20-
        log_events:767@20- server_dyn_res_alarm:30@20-""",
    "hook": "enabled:true user:pbsadmin alarm:30 order:1 debug:false fail_action:none",
}


@cache
def fallbacks(kind: str, version: Version) -> Values:
    """What attributes show after they are unset."""
    values = dict(_rows(_FALLBACKS.get(kind, ""), version))
    if kind == "sched" and "preempt_prio" in attributes(kind, version):
        values["preempt_prio"] = "express_queue, normal_jobs"
    return values


_SET_AT_START = """scheduler_iteration resv_enable max_array_size pbs_license_min pbs_license_max pbs_license_linger_time
    eligible_time_enable max_concurrent_provision node_fail_requeue max_job_sequence_id""".split()


@cache
def unset_values(kind: str, version: Version) -> Values:
    """What attributes show once they are unset, at once or after the server's next start."""
    if kind != "server" or version.resets_unset_attributes:
        return fallbacks(kind, version)
    return {key: text for key, text in fresh_install(kind, version).items() if key in _SET_AT_START}


def fresh_install(kind: str, version: Version) -> Values:
    """What attributes show where no admin has touched them."""
    server = {
        "default_chunk.ncpus": "1",
        "node_fail_requeue": "310",
        "max_job_sequence_id": "9999999",
        "default_queue": "workq",
    }
    server["restrict_res_to_release_on_suspend"] = "ncpus"
    # Older servers begin with the values to which newer ones return.
    server = fallbacks("server", NEWEST) | server
    sched = {"sched_port": "15004", "scheduler_iteration": "600"}
    others = {"server": server, "sched": sched, "vnode": {"resv_enable": "True", "state": "free"}}
    return fallbacks(kind, version) | others.get(kind, {})


_EVENTS = """
    queuejob postqueuejob@23- modifyjob modifyvnode@21- management@20- resvsub modifyresv@22- movejob jobobit@22- runjob
    provision periodic@18- resv_confirm@22- resv_begin@22- resv_end@19- execjob_begin execjob_prologue execjob_epilogue
    execjob_preterm execjob_end exechost_periodic execjob_launch exechost_startup execjob_attach execjob_resize@19-
    execjob_abort@20- execjob_postsuspend@20- execjob_preresume@20-
"""


def hook_events(version: Version) -> list[str]:
    return [row[0] for row in _rows(_EVENTS, version)]


@cache
def all_known_attributes(kind: str) -> frozenset[str]:
    return frozenset([row[0] for row in _rows(_ATTRIBUTES[kind], None)] + READ_ONLY[kind])


def retired_hooks(version: Version) -> tuple[str, ...]:
    """Built-in hooks that an upgrade leaves behind as Python 2 code. While one is enabled, it refuses every job."""
    return ("PBS_translate_mpp", "PBS_ibwins") if version.runs_hooks_on_python_3 else ()


# The scheduler calls backfill, half_life and strict_fifo obsolete, and still obeys them.
_SCHED_CONFIG_KEYS = """
    round_robin by_queue fair_share half_life unknown_shares dedicated_prefix backfill primetime_prefix
    nonprimetime_prefix backfill_prime prime_exempt_anytime_queues prime_spill resources smp_cluster_dist
    preemptive_sched fairshare_usage_res fairshare_entity fairshare_decay_factor fairshare_decay_time
    fairshare_enforce_no_shares strict_ordering strict_fifo resource_unset_infinite provision_policy max_job_check
    preempt_attempts update_comments resv_confirm_ignore allow_aoe_calendar job_sort_key node_sort_key server_dyn_res
    peer_queue
    preempt_queue_prio@-20 preempt_prio@-20 preempt_order@-20 preempt_sort@-20 log_filter@-20 sort_queues@-20
    load_balancing_rr@-20 sync_time@-20 sort_by@-20 key@-20 cpus_per_ssinode@-20 mem_per_ssinode@-20
    help_starving_jobs@-22 max_starve@-22 mom_resources@-22 load_balancing@-22 preempt_suspend@-22
    preempt_checkpoint@-22 preempt_requeue@-22 preempt_starving@-22 preempt_fairshare@-22 dont_preempt_starving@-22
    assign_ssinodes@-22 opt_backfill_fuzzy_time@-22
"""
# The scheduler attribute that took the place of a key.
SCHED_ATTRIBUTE_FOR_KEY = {key: key for key in ("preempt_queue_prio", "preempt_prio", "preempt_order", "preempt_sort")}
SCHED_ATTRIBUTE_FOR_KEY["log_filter"] = "log_events"


def sched_config_keys(version: Version) -> list[str]:
    return [row[0] for row in _rows(_SCHED_CONFIG_KEYS, version)]


def all_known_sched_config_keys() -> list[str]:
    return [row[0] for row in _rows(_SCHED_CONFIG_KEYS, None)]


# With the form of each value. The MoM exits, at its start and at a HUP, over a key or a value that it does not take.
_MOM_KEYS = """
    action:action alien_attach:boolean alien_kill:boolean alps_client:text alps_release_timeout:count attach_allow:boolean
    checkpoint_path:directory clienthost:host cputmult:factor enforce:enforce ideal_load:load jobdir_root:directory
    kbd_idle:counts logevent:mask max_check_poll:count max_load:load max_poll_downtime:time min_check_poll:count
    momname:name nrun_factor:count port:count prologalarm:count restart_background:boolean restart_transmogrify:boolean
    restrict_user:boolean restrict_user_exceptions:text restrict_user_maxsysid:count restricted:name spool_size:text
    suspendsig:counts tmpdir:directory vnodedef_additive:boolean usecp:usecp wallmult:factor reject_root_scripts:boolean
    report_hook_checksums:boolean alps_release_interval_max:count@-18 aix_largepagemode:boolean@-19
    cpuset_error_action:name@-20 bgl_reserve_partitions:text@-22 checkpoint_upgrade:boolean@-22
    alps_confirm_empty_timeout:count@18- alps_confirm_switch_timeout:count@18- alps_release_wait_time:factor@18-
    alps_release_jitter:factor@18- vnode_per_numa_node:boolean@18- sister_join_job_alarm:count@19-
    job_launch_delay:count@19- gen_nodefile_on_sister_mom:boolean@21-
"""


def mom_keys(version: Version | None) -> dict[str, str]:
    """None asks for those of every version."""
    return {f"${key}": form for key, form in _rows(_MOM_KEYS, version)}


_CHOICES = {
    "preempt_prio": "express_queue normal_jobs fairshare queue_softlimits server_softlimits starving_jobs@-22",
    "preempt_sort": "min_time_since_start",
    "job_run_wait": "runjob_hook execjob_hook none",
}


def choices(key: str, version: Version) -> list[str]:
    return [row[0] for row in _rows(_CHOICES[key], version)]


def check_value(kind: str, key: str, text: str, version: Version) -> None:
    """Raises ValueError for a value of the right type that PBS would refuse all the same."""
    if (kind, key) == ("vnode", "Priority") and not -1024 <= int(text) <= 1023:
        raise ValueError("a vnode's priority is between -1024 and 1023")
    if kind != "sched":
        return
    if key in _CHOICES:
        known = choices(key, version)
        for word in items(text.replace("+", ",")) if key == "preempt_prio" else [text]:
            if word not in known:
                raise ValueError(f"this PBS has no {word!r} there; it has {', '.join(known)}")
    if key == "preempt_order":
        has_letter_twice = re.search(r"([SCRD])[SCRD]*\1", text)
        if has_letter_twice or not re.fullmatch(r"[SCRD]+(\s+[0-9]+\s+[SCRD]+)*", text):
            raise ValueError(f"{text!r} is not an order like SCR or `SR 80 S`")
