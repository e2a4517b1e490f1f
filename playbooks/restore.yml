---
- name: Put the MoMs' files back
  ansible.builtin.import_playbook: plays/moms.yml
  vars:
    __pbs_mom_restore: "{{ pbs_restore_from }}"

- name: Put a snapshot's configuration back
  hosts: "{{ 'pbs_server' if groups.pbs_server | default([]) else 'localhost' }}"
  gather_facts: false
  tasks:
    - name: Check the inventory
      ansible.builtin.import_tasks: tasks/require_complex.yml

    - name: Put a snapshot's configuration back
      ansible.builtin.import_role:
        name: hpcops.pbs.pbs
        tasks_from: restore
