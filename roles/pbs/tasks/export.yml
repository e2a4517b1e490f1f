---
- name: Read ALPS where it is not on the server
  ansible.builtin.include_tasks: alps.yml
  when: __pbs_alps_elsewhere

- name: Write the variables
  hpcops.pbs.pbs_export:
    dest: "{{ pbs_export_dest ~ __pbs_own_directory }}"
    force: "{{ pbs_export_force }}"
    moms: "{{ __pbs_moms }}"
    torque_server: "{{ pbs_export_torque_server }}"
    torque_nodes: "{{ pbs_export_torque_nodes }}"
    alps: "{{ __pbs_alps }}"
    snapshot: "{{ pbs_snapshot }}"
  register: pbs_result

- name: Say where they are
  ansible.builtin.debug:
    msg: "{{ pbs_result.path }}"
