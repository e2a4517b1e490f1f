---
- name: Make a key
  ansible.builtin.command: ssh-keygen -q -t ed25519 -N '' -f {{ site | quote }}/key
  changed_when: true

- name: Make packages of the sandbox
  ansible.builtin.command: "{{ playbook_dir }}/build-package {{ item.value }} {{ site | quote }}/packages/{{ item.key }}.deb"
  loop: "{{ {'openpbs-server': '22.05.11', 'openpbs-execution': '22.05.11', 'newer': '23.06.06'} | dict2items }}"
  changed_when: true

- name: Start each container
  ansible.builtin.command: >-
    podman run --detach --name hpcops-pbs-{{ item.key }} --network host
    --env KEY={{ lookup('ansible.builtin.file', site ~ '/key.pub') | quote }} hpcops-pbs-test {{ sshd }}
  loop: "{{ bare_containers | dict2items }}"
  changed_when: true

- name: Wait for ssh
  ansible.builtin.wait_for:
    port: "{{ item }}"
    timeout: 30
  loop: "{{ bare_containers.values() | list }}"

- name: Write the inventory
  ansible.builtin.template:
    src: bare_containers.yml.j2
    dest: "{{ site }}/inventory.yml"
    mode: "0644"
