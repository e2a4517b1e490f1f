---
- name: Record that the install step begins
  hpcops.pbs.pbs_upgrade:
    step: installing

- name: Run the site's install command
  ansible.builtin.raw: "{{ pbs_upgrade_install_command }}"
  delegate_to: "{{ pbs_install_host }}"
  changed_when: true
  when: pbs_upgrade_install_command | length > 0

- name: Run the site's install tasks
  ansible.builtin.include_tasks:
    file: "{{ __pbs_install_tasks }}"
    apply:
      delegate_to: "{{ pbs_install_host }}"
  when: pbs_upgrade_install_tasks | length > 0

- name: Install the site's packages
  hpcops.pbs.pbs_install:
    host: "{{ pbs_install_host }}"
    packages: "{{ pbs_packages if pbs_install_host == inventory_hostname else hostvars[pbs_install_host].pbs_packages | default(pbs_packages) }}"
    conf: "{{ hostvars[pbs_install_host].pbs_conf | default({}) }}"
  delegate_to: "{{ pbs_install_host }}"
  when: __pbs_installs_packages

- name: Record that it has ended
  hpcops.pbs.pbs_upgrade:
    step: installed
    host: "{{ pbs_install_host }}"
