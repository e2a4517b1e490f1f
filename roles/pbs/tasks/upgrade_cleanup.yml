---
- name: Ensure that superseded vnodes are deleted, as far as time allows
  hpcops.pbs.pbs_upgrade:
    step: cleanup
    cleanup_seconds: "{{ pbs_upgrade_cleanup_seconds }}"
  register: pbs_result

- name: Show what is left
  ansible.builtin.debug:
    msg: "{{ pbs_result.summary }}"
