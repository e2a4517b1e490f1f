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
      when: target == "container" and sandbox_moms is undefined

    - name: Start containers that have no PBS
      ansible.builtin.include_tasks: tasks/bare_containers.yml
      when: target == "container" and sandbox_moms is defined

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

    - name: Take the groups of nodes from the example
      ansible.builtin.copy:
        dest: "{{ site }}/inventory.yml"
        content: "{{ sandbox_inventory | combine({'pbs_mom': example_hosts.pbs_mom}, recursive=true) | to_json }}"
        mode: "0644"
      vars:
        sandbox_inventory: "{{ lookup('ansible.builtin.file', site ~ '/inventory.yml') | from_yaml }}"
        example_hosts: "{{ lookup('ansible.builtin.file', site ~ '/hosts.yml') | from_yaml }}"
      when: sandbox_moms is defined
