---
- name: Install, where the hosts are bare
  ansible.builtin.import_playbook: hpcops.pbs.install
  when: lookup('ansible.builtin.env', 'PBS_TEST_TARGET') == "container"

- name: Converge
  ansible.builtin.import_playbook: hpcops.pbs.site
