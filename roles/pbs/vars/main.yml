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
