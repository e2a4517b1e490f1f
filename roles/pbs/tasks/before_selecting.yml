---
- name: Insist on a live complex
  ansible.builtin.fail:
    msg: "This playbook needs the live complex, so it cannot work from pbs_snapshot."
  when: pbs_snapshot | length > 0

- name: Read ALPS where it is not on the server
  ansible.builtin.include_tasks: alps.yml
  vars:
    __pbs_wants_inventory: "{{ (pbs_select or {}).where.labels is defined }}"
  when: __pbs_alps_elsewhere
