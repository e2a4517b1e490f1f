---
- name: Insist on a live complex
  ansible.builtin.fail:
    msg: "xeon_phi_mode asks capmc, so it cannot work from pbs_snapshot."
  when: pbs_snapshot | length > 0

- name: Read ALPS where it is not on the server
  ansible.builtin.include_tasks: alps.yml
  vars:
    __pbs_wants_inventory: "{{ (pbs_select or {}).where.labels is defined }}"
  when: __pbs_alps_elsewhere

- name: Ensure that the selected nodes run the mode
  hpcops.pbs.pbs_xeon_phi_mode:
    select: "{{ pbs_select or {} }}"
    mode: "{{ pbs_mode }}"
    wait_seconds: "{{ pbs_mode_wait_seconds }}"
    xeon_phi: "{{ pbs_xeon_phi or {} }}"
    alps: "{{ __pbs_alps }}"
  register: pbs_result
