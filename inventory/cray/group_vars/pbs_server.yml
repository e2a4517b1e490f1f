---
# A Cray XC with Xeon nodes (nids 8-11) and Xeon Phi nodes, which are found through ALPS.
pbs_resources:
  intel_node: {type: string_array, flag: h}  # also goes on the scheduler's resources line
  scratch: {type: size, flag: nh}

pbs_vnodes:  # rules, in order; a later rule wins
  - nids: 8-11  # every vnode of these nodes, whatever its name
    resources: {intel_node: "yes", scratch: 100gb}
  - nids: 10-11
    add: {vntype: [blue]}  # cray_compute stays
  - where: {xeon_phi: true}
    attributes: {priority: -10}

pbs_xeon_phi:
  modes: [quad_100, quad_0, snc4_0]  # naming modes is what lets jobs reboot nodes

pbs_queues:
  debug:
    queue_type: execution
    default_chunk: {intel_node: "yes"}
    resources_max: {walltime: "00:30:00"}
    enabled: true
    started: true

pbs_server_attributes:
  max_concurrent_provision: 20

pbs_sched_config:
  provision_policy: avoid_provision  # prefer nodes that already run the mode

pbs_hooks:
  audit:
    event: [queuejob]
    src: files/audit.py  # beside the inventory
