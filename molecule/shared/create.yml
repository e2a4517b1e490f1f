---
- name: Make the complex and its inventory
  hosts: localhost
  gather_facts: false
  vars_files: [vars/main.yml]
  tasks:
    - name: Make the inventory's directory
      ansible.builtin.file:
        path: "{{ site }}/host_vars"
        state: directory
        mode: "0755"

    - name: Make a sandbox
      ansible.builtin.include_role:
        name: hpcops.pbs.sandbox
      vars:
        sandbox_dir: "{{ site }}"
      when: target == "sandbox"

    - name: Say how the sandbox is upgraded
      ansible.builtin.copy:
        dest: "{{ site }}/host_vars/sdb.yml"
        content: "pbs_upgrade_install_command: {{ site }}/bin/sandbox upgrade 18.1.4\n"
        mode: "0644"
      when: target == "sandbox"

    - name: Start the containers
      ansible.builtin.include_tasks: tasks/containers.yml
      when: target == "container"

    - name: Take the inventory of the real PBS
      ansible.builtin.copy:
        src: "{{ lookup('ansible.builtin.env', 'PBS_TEST_INVENTORY') }}"
        dest: "{{ site }}/inventory.yml"
        mode: "0644"
      when: target == "real"

    - name: Take the variables from the example
      ansible.builtin.copy:
        src: "{{ playbook_dir }}/../../inventory/{{ example }}/"
        dest: "{{ site }}"
        mode: preserve
      when: example | length > 0
