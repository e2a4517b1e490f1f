---
- name: Ensure that the Cray's MoMs have reported its vnodes
  hpcops.pbs.pbs_mom:
    report_vnodes: true
  delegate_to: "{{ item }}"
  loop: "{{ __pbs_mom_hosts or [inventory_hostname] }}"
  ignore_unreachable: true
