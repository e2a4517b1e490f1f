---
__pbs_alps_elsewhere: "{{ pbs_alps_host != inventory_hostname and not pbs_snapshot }}"
__pbs_alps: "{{ __pbs_alps_reply if __pbs_alps_reply.groups is defined else none }}"
__pbs_needs_inventory: "{{ (pbs_vnodes or []) | selectattr('where.labels', 'defined') | list | length > 0 }}"
