---
- name: Read the MoMs
  ansible.builtin.import_playbook: plays/read_moms.yml

- name: Upgrade each PBS complex
  hosts: "{{ 'pbs_server' if groups.pbs_server | default([]) else 'localhost' }}"
  gather_facts: false
  # One complex at a time, stopping at the first failure.
  serial: 1
  any_errors_fatal: true
  tasks:
    - name: Check the inventory
      ansible.builtin.import_tasks: tasks/require_complex.yml

    - name: Upgrade each PBS complex
      ansible.builtin.import_role:
        name: hpcops.pbs.pbs
        tasks_from: upgrade
