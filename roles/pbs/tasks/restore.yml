---
- name: Insist on a snapshot
  ansible.builtin.fail:
    msg: Name the snapshot to put back in pbs_restore_from.
  when: not pbs_restore_from

- name: Ensure that the complex is configured as in the snapshot
  hpcops.pbs.pbs_restore:
    src: "{{ pbs_restore_from }}"
    moms: "{{ __pbs_moms }}"
  register: pbs_result
