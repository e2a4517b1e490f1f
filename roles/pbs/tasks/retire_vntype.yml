---
- name: Read ALPS where it is not on the server
  ansible.builtin.include_tasks: alps.yml
  when: __pbs_alps_elsewhere

- name: Ensure that Xeon Phi vnodes are cray_compute behind the strict fence
  hpcops.pbs.pbs_retire_vntype:
    add_vntype: "{{ pbs_retire_add_vntype }}"
    accept: "{{ pbs_retire_accept }}"
    alps: "{{ __pbs_alps }}"
    snapshot: "{{ pbs_snapshot }}"
  module_defaults:
    group/hpcops.pbs.site: "{{ __pbs_site }}"
  register: pbs_result
