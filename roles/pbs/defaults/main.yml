---
# docs/variables.md describes each of these.
pbs_resources: {}
pbs_vnodes: []
pbs_xeon_phi: {}
pbs_queues: {}
pbs_server_attributes: {}
pbs_sched_attributes: {}
pbs_sched_config: {}
pbs_hooks: {}
pbs_inventory_check: auto
pbs_fabrics: {}
pbs_fabric_routing: {}
pbs_job_switches: {}

pbs_alps_host: "{{ inventory_hostname }}"
pbs_mom_hosts: []
pbs_snapshot: ""
