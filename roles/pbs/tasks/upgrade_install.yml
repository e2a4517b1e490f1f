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

- name: Record that it has ended
  hpcops.pbs.pbs_upgrade:
    step: installed
    host: "{{ pbs_install_host }}"
