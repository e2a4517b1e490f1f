---
- name: Read ALPS where it is not on the server
  ansible.builtin.include_tasks: alps.yml
  when: __pbs_alps_elsewhere

- name: Ensure that the complex is as described
  hpcops.pbs.pbs_config:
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
    backup: true
  register: pbs_result
