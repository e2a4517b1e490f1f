---
# One host for each PBS complex: the one that runs its server.
pbs_server:
  hosts:
    sdb:
      ansible_become: true
      # Where apbasil answers, if not on the server:
      # pbs_alps_host: login1
      # The login nodes, which an upgrade installs on after the server:
      # pbs_mom_hosts: [login1, login2]
