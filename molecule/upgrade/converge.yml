---
- name: Upgrade
  ansible.builtin.import_playbook: hpcops.pbs.upgrade
