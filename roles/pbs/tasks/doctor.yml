---
- name: Read ALPS where it is not on the server
  ansible.builtin.include_tasks: alps.yml
  vars:
    __pbs_wants_inventory: true
  when: __pbs_alps_elsewhere

- name: Examine the complex
  hpcops.pbs.pbs_doctor:
    html: "{{ pbs_doctor_html | regex_replace(__pbs_last_part, __pbs_own_file) }}"
    json: "{{ pbs_doctor_json | regex_replace(__pbs_last_part, __pbs_own_file) }}"
    fail_on: "{{ pbs_doctor_fail_on }}"
    moms: "{{ __pbs_moms }}"
    alps: "{{ __pbs_alps }}"
    snapshot: "{{ pbs_snapshot }}"
  module_defaults:
    group/hpcops.pbs.site: "{{ __pbs_site }}"
  register: pbs_result

- name: Show the findings
  ansible.builtin.debug:
    msg: "{{ pbs_result.summary }}"
