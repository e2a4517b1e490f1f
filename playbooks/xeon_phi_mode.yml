---
- name: Boot Xeon Phi nodes into a mode
  hosts: "{{ 'pbs_server' if groups.pbs_server | default([]) else 'localhost' }}"
  gather_facts: false
  tasks:
    - name: Check the inventory
      ansible.builtin.import_tasks: tasks/require_complex.yml

    - name: Boot Xeon Phi nodes into a mode
      ansible.builtin.import_role:
        name: hpcops.pbs.pbs
        tasks_from: xeon_phi_mode
