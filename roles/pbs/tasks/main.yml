---
- name: Read ALPS where it is not on the server
  ansible.builtin.include_tasks: alps.yml
  when: __pbs_alps_elsewhere

- name: Ensure that the complex is as described
  hpcops.pbs.pbs_config:
    alps: "{{ __pbs_alps }}"
    snapshot: "{{ pbs_snapshot }}"
    backup: true
    moms: "{{ __pbs_moms }}"
  module_defaults:
    group/hpcops.pbs.site: "{{ __pbs_site }}"
  register: pbs_result

- name: HUP the MoMs whose vnodes the scheduler would skip
  ansible.builtin.include_tasks: report_vnodes.yml
  when: pbs_result.needs_mom_hup
