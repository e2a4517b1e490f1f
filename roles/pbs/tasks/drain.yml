---
- name: Get ready to select nodes
  ansible.builtin.import_tasks: before_selecting.yml

- name: Take nodes out of service
  hpcops.pbs.pbs_drain:
    select: "{{ pbs_select or {} }}"
    reason: "{{ pbs_drain_reason }}"
    wait_seconds: "{{ pbs_drain_seconds }}"
    alps: "{{ __pbs_alps }}"
  register: pbs_result
