---
- name: Read ALPS where it is not on the server
  ansible.builtin.include_tasks: alps.yml
  vars:
    __pbs_wants_inventory: true
  when: __pbs_alps_elsewhere

- name: Save the complex
  hpcops.pbs.pbs_snapshot:
    dest: "{{ pbs_snapshot_dest and pbs_snapshot_dest ~ __pbs_own_directory }}"
    alps: "{{ __pbs_alps }}"
    moms: "{{ __pbs_moms }}"
  register: pbs_result

- name: Say where it is
  ansible.builtin.debug:
    msg: "{{ pbs_result.snapshot }}"
