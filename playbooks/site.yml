---
- name: Check the server's variables before a MoM is changed
  hosts: "{{ 'pbs_server' if groups.pbs_mom | default([]) and not ansible_check_mode else '!all' }}"
  gather_facts: false
  tasks:
    - name: Check the server's variables
      ansible.builtin.include_role:
        name: hpcops.pbs.pbs
        tasks_from: rehearse

- name: Converge the MoMs
  ansible.builtin.import_playbook: plays/moms.yml

- name: Converge each PBS complex
  hosts: "{{ 'pbs_server' if groups.pbs_server | default([]) else 'localhost' }}"
  gather_facts: false
  tasks:
    - name: Check the inventory
      ansible.builtin.import_tasks: tasks/require_complex.yml

    - name: Converge each PBS complex
      ansible.builtin.import_role:
        name: hpcops.pbs.pbs
        tasks_from: main
