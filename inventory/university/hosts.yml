---
pbs_server:
  hosts:
    head:
pbs_mom:
  children:
    compute:
      hosts:
        node01:
        node02:
    gpu:
      hosts:
        gpu01:
all:
  vars:
    ansible_become: true
