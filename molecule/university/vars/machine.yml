---
example: university
sandbox_pbs: 23.06.06
sandbox_moms: [node01, node02, gpu01]
