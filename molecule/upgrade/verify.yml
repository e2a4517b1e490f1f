---
- name: Verify
  hosts: pbs_server
  gather_facts: false
  tasks:
    - name: Count the lines that PBS must show
      ansible.builtin.include_tasks: ../shared/tasks/look.yml
      vars:
        expected:
          resources_available.vntype = cray_compute_knl: 2
          resources_available.intel_node = yes: 2
          state = offline: 1
          Stale: 0
          set server scheduling = True: 1
