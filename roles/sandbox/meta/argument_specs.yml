---
argument_specs:
  main:
    short_description: Make a simulated PBS complex
    description:
      - Writes C(inventory.yml), C(bin/) and C(pbs_home/) into O(sandbox_dir).
      - With no nodes named, it is a Cray with Xeon nids 8-11 and Xeon Phi nids 40-47.
      - A sandbox of the same description is kept as it is; one of another description is replaced.
    options:
      sandbox_dir: &dir
        description: Where the sandbox is.
        type: str
        default: sandbox
      sandbox_pbs: &pbs
        description: The PBS version. By default the newest, or the one nearest to that of C(sandbox_from).
        type: str
        choices: ["", 13.0.406, 14.1.2, 18.1.4, 19.1.3, 20.0.1, 22.05.11, 23.06.06]
        default: ""
      sandbox_xeon:
        description: Nid ranges of the Xeon nodes.
        type: raw
        default: ""
      sandbox_xeon_phi:
        description: Nid ranges of the Xeon Phi nodes.
        type: raw
        default: ""
      sandbox_hosts:
        description: Host names or ranges of a cluster that is not a Cray.
        type: raw
        default: []
      sandbox_moms:
        description: Host names or ranges that get a MoM's files and a place in the group C(pbs_mom). They are nodes only if C(sandbox_hosts) has them too.
        type: raw
        default: []
      sandbox_vnodes_per_host:
        description: How many vnodes each of C(sandbox_hosts) has beside its natural one.
        type: int
        default: 0
      sandbox_from:
        description: A snapshot directory to imitate.
        type: str
        default: ""
      sandbox_legacy_vntype:
        description: On 13.x, who sets C(cray_compute_knl).
        type: str
        choices: [mom, qmgr]
        default: mom
      sandbox_xeon_phi_suffix:
        description: On 13.x, whether the names of Xeon Phi vnodes end in C(_0).
        type: bool
        default: true
      sandbox_reboot_seconds:
        description: The least time that a node takes to reboot.
        type: float
        default: 0
  upgrade:
    short_description: Upgrade a sandbox's PBS
    description: Does what installing the newer packages and restarting does, losses included.
    options:
      sandbox_dir: *dir
      sandbox_pbs: *pbs
