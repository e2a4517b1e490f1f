---
- name: Insist on an install step
  ansible.builtin.fail:
    msg: >-
      Give pbs_upgrade_install_command or pbs_upgrade_install_tasks, the site's own step that installs and starts the new PBS,
      or its packages in pbs_packages.
      To install by hand, run upgrade_prepare before and upgrade_finish after.
  when: not (pbs_upgrade_install_command or pbs_upgrade_install_tasks or pbs_packages)

- name: Insist that the install tasks exist
  ansible.builtin.fail:
    msg: "pbs_upgrade_install_tasks: there is no file {{ __pbs_install_tasks }}"
  when: pbs_upgrade_install_tasks | length > 0 and __pbs_install_tasks is not file

- name: Prepare
  ansible.builtin.import_tasks: upgrade_prepare.yml

- name: Keep what is left to do
  ansible.builtin.set_fact:
    __pbs_prepared: "{{ pbs_result }}"

- name: Install and finish
  when: __pbs_prepared.pending and not ansible_check_mode
  block:
    - name: Install on the server, then on the MoMs' hosts
      ansible.builtin.include_tasks: upgrade_install.yml
      loop: >-
        {{ ([inventory_hostname] + (__pbs_mom_hosts if __pbs_installs_packages else pbs_mom_hosts))
           | unique | reject('in', __pbs_prepared.installed) | list }}
      loop_control:
        loop_var: pbs_install_host

    - name: Finish
      ansible.builtin.include_tasks: upgrade_finish.yml
