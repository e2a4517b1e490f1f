---
example: ""
sandbox_pbs: 14.1.2
pbs_upgrade_to: 18.1.4
