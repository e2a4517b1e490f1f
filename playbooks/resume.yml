---
- name: Return drained nodes to service
  hosts: "{{ 'pbs_server' if groups.pbs_server | default([]) else 'localhost' }}"
  gather_facts: false
  tasks:
    - name: Check the inventory
      ansible.builtin.import_tasks: tasks/require_complex.yml

    - name: Return drained nodes to service
      ansible.builtin.import_role:
        name: hpcops.pbs.pbs
        tasks_from: resume
