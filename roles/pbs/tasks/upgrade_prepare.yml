---
- name: Read ALPS where it is not on the server
  ansible.builtin.include_tasks: alps.yml
  vars:
    __pbs_wants_inventory: true
  when: __pbs_alps_elsewhere

- name: Ensure that the complex is checked, saved and drained
  hpcops.pbs.pbs_upgrade:
    step: prepare
    to: "{{ pbs_upgrade_to }}"
    ignore: "{{ pbs_upgrade_ignore }}"
    drain_seconds: "{{ pbs_upgrade_drain_seconds }}"
    resources: "{{ pbs_resources or {} }}"
    vnodes: "{{ pbs_vnodes or [] }}"
    xeon_phi: "{{ pbs_xeon_phi or {} }}"
    queues: "{{ pbs_queues or {} }}"
    server_attributes: "{{ pbs_server_attributes or {} }}"
    sched_attributes: "{{ pbs_sched_attributes or {} }}"
    sched_config: "{{ pbs_sched_config or {} }}"
    hooks: "{{ pbs_hooks or {} }}"
    inventory_check: "{{ pbs_inventory_check }}"
    fabrics: "{{ pbs_fabrics or {} }}"
    fabric_routing: "{{ pbs_fabric_routing or {} }}"
    job_switches: "{{ pbs_job_switches or {} }}"
    alps: "{{ __pbs_alps }}"
    snapshot: "{{ pbs_snapshot }}"
  register: pbs_result

- name: Show the findings
  ansible.builtin.debug:
    msg: "{{ pbs_result.summary }}"
