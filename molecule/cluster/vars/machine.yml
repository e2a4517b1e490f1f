---
example: cluster
sandbox_pbs: 18.1.4
sandbox_hosts: node[01-24]
