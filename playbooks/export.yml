---
- name: Read the MoMs
  ansible.builtin.import_playbook: plays/read_moms.yml

- name: Write the variables that describe each PBS complex
  hosts: "{{ 'pbs_server' if groups.pbs_server | default([]) else 'localhost' }}"
  gather_facts: false
  tasks:
    - name: Check the inventory
      ansible.builtin.import_tasks: tasks/require_complex.yml

    - name: Write the variables that describe each PBS complex
      ansible.builtin.import_role:
        name: hpcops.pbs.pbs
        tasks_from: export
