---
- name: Make a simulated complex
  hosts: localhost
  gather_facts: false
  connection: local
  become: false
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  tasks:
    - name: Make a simulated complex
      ansible.builtin.import_role:
        name: hpcops.pbs.sandbox
        tasks_from: main
