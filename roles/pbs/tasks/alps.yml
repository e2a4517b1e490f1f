---
- name: Insist that the ALPS host is in the inventory
  ansible.builtin.fail:
    msg: "pbs_alps_host: the inventory has no host {{ pbs_alps_host }}"
  when: pbs_alps_host not in groups.all + ['localhost']

- name: Find out whether this is a Cray
  hpcops.pbs.pbs_info:
    gather: [resources]
  register: __pbs_probe
  # The task that follows says what is wrong with the server, or waits for it.
  failed_when: false

- name: Ask ALPS on its own host
  hpcops.pbs.cray_info:
    nodes: false
    inventory: "{{ __pbs_wants_inventory | default(__pbs_needs_inventory) }}"
    replies: true
  delegate_to: "{{ pbs_alps_host }}"
  when: __pbs_probe.cray | default(true)
  register: __pbs_alps_reply
