---
- name: Remove the complex
  hosts: localhost
  gather_facts: false
  vars_files: [vars/main.yml]
  tasks:
    - name: Remove the containers
      ansible.builtin.command: podman rm --force --ignore --time 0 hpcops-pbs-server hpcops-pbs-login
      changed_when: true
      when: target == "container"

    - name: Remove the inventory and the sandbox
      ansible.builtin.file:
        path: "{{ site }}"
        state: absent
