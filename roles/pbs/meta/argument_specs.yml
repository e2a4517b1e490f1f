---
argument_specs:
  main:
    short_description: Converge a PBS complex
    description: See C(docs/variables.md).
    options:
      pbs_conf_file:
        description: PBS's configuration file, by default C(/etc/pbs.conf).
        type: str
      pbs_alps_host:
        description: The host where ALPS answers, by default the server.
        type: str
      pbs_cray_root:
        description: Where Cray's commands are, by default C(/opt/cray).
        type: str
      pbs_timeout:
        description: Seconds that a remote command may take, by default 120.
        type: int
      pbs_write_method:
        description: How vnode values are written, by default V(auto).
        type: str
        choices: [auto, qmgr, bulk]
      pbs_restart_guard:
        description: Whether a hook keeps nodes offline through a restart of OpenPBS 22 and later, by default V(auto).
        type: str
        choices: [auto, always, never]
      pbs_own_variables:
        description: The site's own variables whose names are close to one of the collection's.
        type: list
        elements: str
      pbs_upgrade_dir:
        description: Where records are kept on the controller, by default C(.pbs_records).
        type: str
      pbs_snapshot:
        description: A snapshot to read in place of the server.
        type: str
      # Begin: written by `make role`.
      pbs_resources:
        description: Custom resources by name.
        type: dict
      pbs_nodes:
        description: The hosts that PBS is to know. A later entry wins.
        type: list
        elements: dict
      pbs_vnodes:
        description: Rules for vnode values. A later rule wins.
        type: list
        elements: dict
      pbs_queues:
        description: Queues by name.
        type: dict
      pbs_server_attributes:
        description: The server's attributes, by PBS's own names.
        type: dict
      pbs_sched_attributes:
        description: The default scheduler's attributes.
        type: dict
      pbs_sched_config:
        description: Keys of the default scheduler's sched_config.
        type: dict
      pbs_schedulers:
        description: Further schedulers by name.
        type: dict
      pbs_fairshare:
        description: The whole fairshare tree. Without it, the tree is left alone.
        type: raw
      pbs_prime_time:
        description: When prime time begins and ends, under C(weekday) or a day's name. Without it, prime time is left alone.
        type: raw
      pbs_holidays:
        description: The list of all dates without prime time. Without it, the holidays are left alone.
        type: raw
      pbs_dedicated_time:
        description: The list of all dedicated periods, each with C(from) and C(to). Without it, they are left alone.
        type: raw
      pbs_dynamic_resources:
        description: Resources of which a script tells the scheduler how much is free, such as floating licences.
        type: dict
      pbs_exclusive:
        description: Kinds of object of which only the named ones may exist.
        type: list
        elements: str
      pbs_hooks:
        description: The site's hooks by name.
        type: dict
      pbs_extra_attributes:
        description: Attributes of a commercial PBS that no OpenPBS has, and that the server does not show yet.
        type: dict
      pbs_xeon_phi:
        description: Modes, fence and provision hook settings.
        type: dict
      pbs_inventory_check:
        description: Whether PBS's ALPS inventory check is replaced where it would misfire. By default V(auto).
        type: str
        choices: [auto, builtin]
      pbs_fabrics:
        description: Fabrics by name, in order of preference.
        type: dict
      pbs_fabric_routing:
        description: The fabrics' routing queue.
        type: dict
      pbs_job_switches:
        description: Job switches by name.
        type: dict
      # End: written by `make role`.
  moms:
    short_description: Converge a MoM, on its own host
    description: See C(docs/nodes.md). A variable that the host lacks is taken from its server.
    options:
      pbs_mom_config:
        description: Keys of the MoM's config.
        type: dict
      pbs_mom_files:
        description: The prologue, the epilogue and vnode definition files.
        type: dict
      pbs_mom_overrides:
        description: More keys and files for some hosts.
        type: list
        elements: dict
      pbs_node_resources:
        description: The resources of this host's vnodes. The server's run reads it.
        type: dict
      pbs_node_attributes:
        description: The attributes of this host's vnodes. The server's run reads it.
        type: dict
  install:
    short_description: Install PBS on a host
    description: See C(docs/installing.md).
    options:
      pbs_packages:
        description: RPM or Debian files on the controller, or names of packages.
        type: list
        elements: str
      pbs_conf:
        description: Keys of pbs.conf.
        type: dict
  explain:
    short_description: Explain a job request
    description: See C(docs/explain.md). The variables of the main entry point apply too.
    options:
      pbs_request:
        description: Arguments of qsub.
        type: raw
      pbs_script:
        description: A job script.
        type: str
      pbs_nids:
        description: Nids for which to write a request.
        type: raw
      pbs_request_user:
        description: Who submits the request, as a name or name@host.
        type: str
      pbs_job:
        description: In place of a request, the id of a job that waits, or the word all.
        type: raw
  xeon_phi_mode:
    short_description: Boot Xeon Phi nodes into a mode
    description: See C(docs/xeon-phi.md). The variables of the main entry point apply too.
    options:
      pbs_select:
        description: The nodes, selected as by a vnode rule.
        type: dict
      pbs_mode:
        description: The mode, like quad_100.
        type: str
      pbs_mode_wait_seconds:
        description: How long to wait for jobs and reservations to leave a node.
        type: int
  drain:
    short_description: Take nodes out of service, and wait for their jobs
    description: See C(docs/maintenance.md). The variables of the main entry point apply too.
    options:
      pbs_select:
        description: The nodes, selected as by a vnode rule.
        type: dict
      pbs_drain_reason:
        description: Why, for the nodes' comment.
        type: str
      pbs_drain_seconds:
        description: How long to wait for their jobs. With 0 it does not wait.
        type: int
  resume:
    short_description: Return drained nodes to service
    description: See C(docs/maintenance.md). The variables of the main entry point apply too.
    options:
      pbs_select:
        description: The nodes, selected as by a vnode rule.
        type: dict
  snapshot:
    short_description: Save a complex
    description: See C(docs/going-back.md). The variables of the main entry point apply too.
    options:
      pbs_snapshot_dest:
        description: The directory, by default a new one among the records.
        type: str
  undo:
    short_description: Take back what one run changed
    description: See C(docs/going-back.md). The variables of the main entry point apply too.
    options:
      pbs_undo_run:
        description: The record of the run.
        type: str
  restore:
    short_description: Put a snapshot's configuration back
    description: See C(docs/going-back.md). The variables of the main entry point apply too.
    options:
      pbs_restore_from:
        description: The snapshot.
        type: str
  export:
    short_description: Write the variables that describe a complex
    description: See C(docs/adopting.md). The variables of the main entry point apply too.
    options:
      pbs_export_dest:
        description: A directory or a YAML file.
        type: str
      pbs_export_force:
        description: Whether to overwrite files that differ.
        type: bool
      pbs_export_torque_server:
        description: A file with Torque's C(print server).
        type: str
      pbs_export_torque_nodes:
        description: A file with Torque's C(pbsnodes -a).
        type: str
  doctor:
    short_description: Find what is wrong with a complex
    description: See C(docs/adopting.md). The variables of the main entry point apply too.
    options:
      pbs_doctor_html:
        description: The file for the page.
        type: str
      pbs_doctor_json:
        description: The file for the findings.
        type: str
      pbs_doctor_fail_on:
        description: The least severity that fails the run.
        type: str
        choices: [serious, warning, never]
  upgrade_prepare:
    short_description: Check, save and drain a complex
    description: See C(docs/upgrading.md). The variables of the main entry point apply too.
    options:
      pbs_upgrade_to:
        description: The version that the checks are for.
        type: str
      pbs_upgrade_ignore:
        description: Checks that do not stop the upgrade.
        type: list
        elements: str
      pbs_upgrade_drain_seconds:
        description: How long to wait for running jobs.
        type: int
  upgrade_finish:
    short_description: Carry values over, verify and resume
    description: See C(docs/upgrading.md). The variables of the main entry point apply too.
    options:
      pbs_upgrade_accept:
        description: Whether to resume although verification found differences.
        type: bool
      pbs_upgrade_inventory_seconds:
        description: How long to wait for the new server and vnodes.
        type: int
      pbs_upgrade_cleanup_seconds:
        description: The budget for deleting stale vnodes.
        type: int
  upgrade_cleanup:
    short_description: Delete the stale vnodes that an upgrade left
    description: See C(docs/upgrading.md). The variables of the main entry point apply too.
    options:
      pbs_upgrade_cleanup_seconds:
        description: The budget for deleting stale vnodes.
        type: int
  upgrade:
    short_description: Prepare, install and finish
    description: See C(docs/upgrading.md). The variables of the main entry point apply too.
    options:
      pbs_upgrade_install_command:
        description: The site's install command.
        type: str
      pbs_upgrade_install_tasks:
        description: A file with the site's install tasks.
        type: str
      pbs_mom_hosts:
        description: The login nodes.
        type: list
        elements: str
      pbs_upgrade_accept:
        description: Whether to resume although verification found differences.
        type: bool
      pbs_upgrade_inventory_seconds:
        description: How long to wait for the new server and vnodes.
        type: int
      pbs_upgrade_cleanup_seconds:
        description: The budget for deleting stale vnodes.
        type: int
  retire_vntype:
    short_description: Retire the vntype cray_compute_knl
    description: See C(docs/placement.md). The variables of the main entry point apply too.
    options:
      pbs_retire_add_vntype:
        description: Whether to add C(cray_compute_xeon_phi).
        type: bool
      pbs_retire_accept:
        description: Whether to go on although a vntype would select other nodes.
        type: bool
