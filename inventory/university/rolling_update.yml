---
# ansible-playbook -i hosts.yml rolling_update.yml
- name: Update two nodes at a time
  hosts: pbs_mom
  serial: 2
  any_errors_fatal: true
  gather_facts: false
  vars:
    pbs_select: {names: "{{ ansible_play_batch }}"}
    pbs_drain_reason: Rolling update
    update_command: apt-get --yes upgrade
  tasks:
    - name: Drain them  # noqa: run-once[task]
      ansible.builtin.import_role: {name: hpcops.pbs.pbs, tasks_from: drain}
      delegate_to: "{{ groups.pbs_server[0] }}"
      run_once: true

    - name: Update them
      ansible.builtin.raw: "{{ update_command }}"
      changed_when: true

    - name: Return them  # noqa: run-once[task]
      ansible.builtin.import_role: {name: hpcops.pbs.pbs, tasks_from: resume}
      delegate_to: "{{ groups.pbs_server[0] }}"
      run_once: true
