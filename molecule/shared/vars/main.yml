---
target: "{{ lookup('ansible.builtin.env', 'PBS_TEST_TARGET') or 'sandbox' }}"
site: "{{ lookup('ansible.builtin.env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}/site"
containers: {server: 42201, login: 42202}
