---
# A university cluster, from bare hosts: run the playbook install, and then site.
pbs_packages: [packages/openpbs-server.deb]  # your own; the collection ships no PBS

pbs_nodes:
  - group: pbs_mom
pbs_resources:
  rack: {type: string, flag: h}
  ngpus: {type: long, flag: nh}
pbs_vnodes:
  - group: pbs_mom
    resources: {rack: r1}
  - group: gpu
    resources: {ngpus: 4}
    attributes: {partition: gpu}

pbs_queues:
  batch: {resources_max: {walltime: "48:00:00"}, enabled: true, started: true}
  gpu: {partition: gpu, default_chunk: {ngpus: 1}, resources_max: {walltime: "24:00:00"}, enabled: true, started: true}
pbs_server_attributes:
  default_queue: batch
  flatuid: true
pbs_exclusive: [queues, hooks]

pbs_schedulers:
  gpu:
    partition: gpu
    config: {strict_ordering: true}
pbs_fairshare:
  physics: {shares: 60, members: {alice: 1, bob: 2}}
  biology: {shares: 40, members: {carol: 1}}
pbs_prime_time:
  weekday: {prime: "08:00", non_prime: "17:30"}
pbs_holidays: ["2027-12-24", "2027-12-25"]
pbs_dedicated_time:
  - {from: "2027-08-02 08:00", to: "2027-08-02 17:00"}
pbs_dynamic_resources:
  matlab: {type: long, src: files/matlab_free}
