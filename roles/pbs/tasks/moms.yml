---
- name: Name the record that this run's hosts share
  ansible.builtin.set_fact:
    __pbs_run_name: run-{{ now(fmt='%Y%m%d-%H%M%S.%f') }}
  run_once: true  # noqa: run-once[task]

- name: Ensure that the MoM has its files
  hpcops.pbs.pbs_mom:
    undo: "{{ __pbs_mom_undo | default('') }}"
    restore: "{{ __pbs_mom_restore | default('') }}"
    snapshot: "{{ pbs_snapshot }}"
    run_name: "{{ __pbs_run_name }}"
  when: __pbs_mom_undo | default(__pbs_mom_restore | default('the variables')) | length > 0
  ignore_unreachable: true
  register: __pbs_mom
