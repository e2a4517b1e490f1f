---
__pbs_alps_elsewhere: "{{ pbs_alps_host != inventory_hostname and not pbs_snapshot }}"
__pbs_alps: "{{ __pbs_alps_reply if __pbs_alps_reply.groups is defined else {} }}"
__pbs_selectors: "{{ (pbs_vnodes or []) + (pbs_fabrics or {}).values() | list }}"
__pbs_needs_inventory: "{{ __pbs_selectors | selectattr('where.labels', 'defined') | list | length > 0 }}"
__pbs_install_tasks: "{{ [inventory_dir, pbs_upgrade_install_tasks] | path_join }}"
# Several complexes must not write over each other.
__pbs_own_directory: "{{ '/' ~ inventory_hostname if ansible_play_hosts_all | length > 1 else '' }}"
__pbs_last_part: (?=[^/]+$)(?<![^/])
__pbs_own_file: "{{ inventory_hostname ~ '-' if ansible_play_hosts_all | length > 1 else '' }}"
# Begin: written by `make role`.
__pbs_site:
  resources: "{{ pbs_resources or {} }}"
  vnodes: "{{ pbs_vnodes or [] }}"
  queues: "{{ pbs_queues or {} }}"
  server_attributes: "{{ pbs_server_attributes or {} }}"
  sched_attributes: "{{ pbs_sched_attributes or {} }}"
  sched_config: "{{ pbs_sched_config or {} }}"
  hooks: "{{ pbs_hooks or {} }}"
  extra_attributes: "{{ pbs_extra_attributes or {} }}"
  xeon_phi: "{{ pbs_xeon_phi or {} }}"
  inventory_check: "{{ pbs_inventory_check }}"
  fabrics: "{{ pbs_fabrics or {} }}"
  fabric_routing: "{{ pbs_fabric_routing or {} }}"
  job_switches: "{{ pbs_job_switches or {} }}"
# End: written by `make role`.
