---
- name: Make a key and a volume
  ansible.builtin.shell: ssh-keygen -q -t ed25519 -N '' -f {{ site | quote }}/key && mkdir {{ site | quote }}/volume
  changed_when: true

- name: Make a sandbox in the volume, with the image's hidden Python
  ansible.builtin.command:
    cmd: >-
      podman run --rm --interactive --network none --volume {{ site }}/volume:/srv/pbs --workdir /files
      --volume {{ playbook_dir }}/../../roles/sandbox/files:/files:ro hpcops-pbs-test /usr/lib/simulator-python -B -m simulator /srv/pbs
    stdin: "{{ description | to_json }}"
  vars:
    description:
      {pbs: "{{ sandbox_pbs }}", hosts: "{{ sandbox_hosts | default([]) }}", xeon: "", xeon_phi: "", from: "",
       legacy_vntype: mom, xeon_phi_suffix: true, reboot_seconds: 0, vnodes_per_host: 0}
  changed_when: true

# ALPS answers on the login node alone.
- name: Start each container
  ansible.builtin.command: >-
    podman run --detach --name hpcops-pbs-{{ item.key }} --network host --volume {{ site }}/volume:/srv/pbs
    {{ '--volume /bin/false:/srv/pbs/bin/apbasil:ro' if item.key == 'server' else '' }}
    --env KEY={{ lookup('ansible.builtin.file', site ~ '/key.pub') | quote }} hpcops-pbs-test {{ sshd }}
  loop: "{{ containers | dict2items }}"
  changed_when: true

- name: Wait for ssh
  ansible.builtin.wait_for:
    port: "{{ item }}"
    timeout: 30
  loop: "{{ containers.values() | list }}"

- name: Write the inventory
  ansible.builtin.template:
    src: containers.yml.j2
    dest: "{{ site }}/inventory.yml"
    mode: "0644"
