---
- name: Verify
  hosts: pbs_server
  gather_facts: false
  tasks:
    - name: Count the lines that PBS must show
      ansible.builtin.include_tasks: ../shared/tasks/look.yml
      vars:
        expected:
          resources_available.intel_node = yes: 14
          (?m)^resources:.*, intel_node": 1
          Hook hpcops: 0
