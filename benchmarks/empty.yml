---
- name: Do nothing
  hosts: pbs_server
  gather_facts: false
  tasks: []
