---
- name: Retire the vntype cray_compute_knl
  hosts: "{{ 'pbs_server' if groups.pbs_server | default([]) else 'localhost' }}"
  gather_facts: false
  # One complex at a time, stopping at the first failure.
  serial: 1
  any_errors_fatal: true
  tasks:
    - name: Check the inventory
      ansible.builtin.import_tasks: tasks/require_complex.yml

    - name: Retire the vntype cray_compute_knl
      ansible.builtin.import_role:
        name: hpcops.pbs.pbs
        tasks_from: retire_vntype
