---
# docs/variables.md describes each of these.
# Begin: written by `make role`.
pbs_resources: {}
pbs_nodes: []
pbs_vnodes: []
pbs_queues: {}
pbs_server_attributes: {}
pbs_sched_attributes: {}
pbs_sched_config: {}
pbs_schedulers: {}
pbs_fairshare: null
pbs_prime_time: null
pbs_holidays: null
pbs_dedicated_time: null
pbs_dynamic_resources: {}
pbs_exclusive: []
pbs_hooks: {}
pbs_extra_attributes: {}
pbs_xeon_phi: {}
pbs_inventory_check: auto
pbs_fabrics: {}
pbs_fabric_routing: {}
pbs_job_switches: {}
# End: written by `make role`.

pbs_alps_host: "{{ inventory_hostname }}"
pbs_mom_hosts: []
pbs_snapshot: ""
pbs_packages: []
pbs_conf: {}

pbs_snapshot_dest: ""
pbs_undo_run: ""
pbs_restore_from: "{{ pbs_snapshot }}"
pbs_export_dest: pbs_export
pbs_export_force: false
pbs_export_torque_server: ""
pbs_export_torque_nodes: ""
pbs_doctor_html: ""
pbs_doctor_json: ""
pbs_doctor_fail_on: serious
pbs_request: "{{ request | default('') }}"
pbs_script: "{{ script | default('') }}"
pbs_nids: "{{ nids | default('') }}"
pbs_request_user: ""
pbs_job: ""
pbs_select: {}
pbs_mode: ""
pbs_mode_wait_seconds: 3600
pbs_drain_reason: ""
pbs_drain_seconds: 3600

pbs_upgrade_to: ""
pbs_upgrade_install_command: ""
pbs_upgrade_install_tasks: ""
pbs_upgrade_ignore: []
pbs_upgrade_accept: false
pbs_upgrade_drain_seconds: 3600
pbs_upgrade_inventory_seconds: 900
pbs_upgrade_cleanup_seconds: 60
pbs_retire_add_vntype: false
pbs_retire_accept: false
