---
- name: Converge
  ansible.builtin.import_playbook: hpcops.pbs.site
