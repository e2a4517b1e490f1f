---
sandbox_dir: sandbox
sandbox_pbs: ""
sandbox_xeon: ""
sandbox_xeon_phi: ""
sandbox_hosts: []
sandbox_moms: []
sandbox_vnodes_per_host: 0
sandbox_from: ""
sandbox_legacy_vntype: mom
sandbox_xeon_phi_suffix: true
sandbox_reboot_seconds: 0
