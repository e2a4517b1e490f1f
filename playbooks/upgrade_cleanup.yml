---
- name: Delete the stale vnodes that an upgrade left
  hosts: "{{ 'pbs_server' if groups.pbs_server | default([]) else 'localhost' }}"
  gather_facts: false
  tasks:
    - name: Check the inventory
      ansible.builtin.import_tasks: tasks/require_complex.yml

    - name: Delete the stale vnodes that an upgrade left
      ansible.builtin.import_role:
        name: hpcops.pbs.pbs
        tasks_from: upgrade_cleanup
