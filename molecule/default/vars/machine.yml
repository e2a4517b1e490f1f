---
example: cray
sandbox_pbs: 23.06.06
