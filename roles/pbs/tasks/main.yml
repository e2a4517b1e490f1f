---
- name: Read ALPS where it is not on the server
  ansible.builtin.include_tasks: alps.yml
  when: __pbs_alps_elsewhere

- name: Ensure that the complex is as described
  hpcops.pbs.pbs_config:
    alps: "{{ __pbs_alps }}"
    snapshot: "{{ pbs_snapshot }}"
    backup: true
  module_defaults:
    group/hpcops.pbs.site: "{{ __pbs_site }}"
  register: pbs_result
