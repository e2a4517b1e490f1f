---
- name: Read ALPS where it is not on the server
  ansible.builtin.include_tasks: alps.yml
  when: __pbs_alps_elsewhere

- name: Insist on variables that the server would take
  hpcops.pbs.pbs_config:
    alps: "{{ __pbs_alps }}"
    snapshot: "{{ pbs_snapshot }}"
  module_defaults:
    group/hpcops.pbs.site: "{{ __pbs_site }}"
  vars:
    __pbs_is_rehearsal: true  # the run itself gives the warnings
  check_mode: true
  diff: false
  changed_when: false
