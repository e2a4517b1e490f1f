---
- name: Read the MoM
  hpcops.pbs.pbs_mom_info:
    snapshot: "{{ pbs_snapshot }}"
  ignore_unreachable: true
  # The server's task reports those that could not be read.
  failed_when: false
  register: __pbs_mom
