---
- name: Read ALPS where it is not on the server
  ansible.builtin.include_tasks: alps.yml
  when: __pbs_alps_elsewhere

- name: Ensure that the run's changes are taken back
  hpcops.pbs.pbs_undo:
    run: "{{ pbs_undo_run }}"
    alps: "{{ __pbs_alps }}"
    moms: "{{ __pbs_moms }}"
  register: pbs_result
