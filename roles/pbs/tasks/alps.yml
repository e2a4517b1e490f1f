---
- name: Find out whether this is a Cray
  hpcops.pbs.pbs_info:
    gather: [resources]
  register: __pbs_probe

- name: Ask ALPS on its own host
  hpcops.pbs.cray_info:
    nodes: false
    inventory: "{{ __pbs_needs_inventory }}"
    replies: true
  delegate_to: "{{ pbs_alps_host }}"
  when: __pbs_probe.cray
  register: __pbs_alps_reply
