---
- name: Read ALPS where it is not on the server
  ansible.builtin.include_tasks: alps.yml
  vars:
    __pbs_wants_inventory: true
  when: __pbs_alps_elsewhere

- name: Ensure that the complex is checked, saved and drained
  hpcops.pbs.pbs_upgrade:
    step: prepare
    to: "{{ pbs_upgrade_to }}"
    ignore: "{{ pbs_upgrade_ignore }}"
    drain_seconds: "{{ pbs_upgrade_drain_seconds }}"
    alps: "{{ __pbs_alps }}"
    moms: "{{ __pbs_moms }}"
    snapshot: "{{ pbs_snapshot }}"
  module_defaults:
    group/hpcops.pbs.site: "{{ __pbs_site }}"
  register: pbs_result

- name: Show the findings
  ansible.builtin.debug:
    msg: "{{ pbs_result.summary }}"
