---
target: "{{ lookup('ansible.builtin.env', 'PBS_TEST_TARGET') or 'sandbox' }}"
site: "{{ lookup('ansible.builtin.env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}/site"
containers: {server: 42201, login: 42202}
bare_containers: {sdb: 42203, node01: 42204, node02: 42205, gpu01: 42206}
over_ssh:
  ansible_host: 127.0.0.1
  ansible_user: admin
  ansible_ssh_private_key_file: "{{ site }}/key"
  ansible_ssh_common_args: -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null
  ansible_become: true
  ansible_become_password: admin
  ansible_pipelining: "{{ lookup('ansible.builtin.env', 'PBS_TEST_PIPELINING') or 'false' }}"
sshd: >-
  sh -c 'echo "$KEY" > /etc/ssh/admin.pub; mkdir -p /run/sshd;
  exec /usr/sbin/sshd -D -o ListenAddress=127.0.0.1:{{ item.value }} -o AuthorizedKeysFile=/etc/ssh/admin.pub'
