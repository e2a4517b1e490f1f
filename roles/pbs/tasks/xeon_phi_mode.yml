---
- name: Get ready to select nodes
  ansible.builtin.import_tasks: before_selecting.yml

- name: Ensure that the selected nodes run the mode
  hpcops.pbs.pbs_xeon_phi_mode:
    select: "{{ pbs_select or {} }}"
    mode: "{{ pbs_mode }}"
    wait_seconds: "{{ pbs_mode_wait_seconds }}"
    xeon_phi: "{{ pbs_xeon_phi or {} }}"
    alps: "{{ __pbs_alps }}"
  register: pbs_result
