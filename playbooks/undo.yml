---
- name: Take back what the run changed on the MoMs
  ansible.builtin.import_playbook: plays/moms.yml
  vars:
    __pbs_mom_undo: "{{ pbs_undo_run }}"

- name: Take back what one run changed
  hosts: "{{ 'pbs_server' if groups.pbs_server | default([]) else 'localhost' }}"
  gather_facts: false
  tasks:
    - name: Check the inventory
      ansible.builtin.import_tasks: tasks/require_complex.yml

    - name: Take back what one run changed
      ansible.builtin.import_role:
        name: hpcops.pbs.pbs
        tasks_from: undo
