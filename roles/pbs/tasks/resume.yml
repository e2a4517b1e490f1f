---
- name: Get ready to select nodes
  ansible.builtin.import_tasks: before_selecting.yml

- name: Return drained nodes to service
  hpcops.pbs.pbs_resume:
    select: "{{ pbs_select or {} }}"
    alps: "{{ __pbs_alps }}"
  register: pbs_result
