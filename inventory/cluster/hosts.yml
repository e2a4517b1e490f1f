---
pbs_server:
  hosts:
    head:
      ansible_become: true
