---
- name: Remove the complex
  hosts: localhost
  gather_facts: false
  vars_files: [vars/main.yml]
  tasks:
    - name: Remove the containers
      ansible.builtin.command: >-
        podman rm --force --ignore --time 0 {{ containers | combine(bare_containers) | map('regex_replace', '^', 'hpcops-pbs-') | join(' ') }}
      changed_when: true
      when: target == "container"

    - name: Remove the inventory and the sandbox
      ansible.builtin.file:
        path: "{{ site }}"
        state: absent
