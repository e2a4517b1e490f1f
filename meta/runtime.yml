---
requires_ansible: ">=2.18.0"
action_groups:
  # All take pbs_conf_file and timeout.
  all:
    - cray_info
    - pbs_config
    - pbs_doctor
    - pbs_drain
    - pbs_export
    - pbs_hook
    - pbs_info
    - pbs_install
    - pbs_mom
    - pbs_mom_info
    - pbs_node
    - pbs_queue
    - pbs_request_info
    - pbs_resource
    - pbs_restore
    - pbs_resume
    - pbs_retire_vntype
    - pbs_sched_config
    - pbs_server
    - pbs_snapshot
    - pbs_undo
    - pbs_upgrade
    - pbs_vnode
    - pbs_xeon_phi_mode
  # These take a site's variables.
  site:
    - pbs_config
    - pbs_doctor
    - pbs_retire_vntype
    - pbs_upgrade
