---
- name: Make a simulated complex
  hosts: localhost
  gather_facts: false
  become: false
  tasks:
    - name: Make a simulated complex
      ansible.builtin.import_role:
        name: hpcops.pbs.sandbox
        tasks_from: main
