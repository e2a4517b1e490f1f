---
- name: Verify the server
  hosts: pbs_server
  gather_facts: false
  tasks:
    - name: Count the lines that PBS must show
      ansible.builtin.include_tasks: ../shared/tasks/look.yml
      vars:
        expected:
          resources_available.rack = r1: 2
          resources_available.rack = r2: 1
          create queue workq: 0
          (?m)^server_dyn_res:.*matlab: 1
          (?m)^fair_share. true: 1

    - name: Read the second scheduler's files
      ansible.builtin.raw: >-
        . {{ pbs_conf_file | default('/etc/pbs.conf') }}; cd $PBS_HOME/sched_priv_gpu;
        cat sched_config resource_group holidays /proc/$(cat sched.lock)/comm
      changed_when: false
      register: seen
      failed_when: >-
        ['strict_ordering: true', 'carol', '0800', 'pbs_sched'] | reject('in', seen.stdout) | list | length > 0

- name: Verify the MoMs
  hosts: pbs_mom
  gather_facts: false
  tasks:
    - name: Read the MoM's files
      ansible.builtin.raw: >-
        . {{ pbs_conf_file | default('/etc/pbs.conf') }}; cd $PBS_HOME/mom_priv; cat config; stat -c 'mode %a' prologue
      changed_when: false
      register: seen
      failed_when: >-
        ['$clienthost sdb', '$usecp *:/home /home', 'mode 700'] | reject('in', seen.stdout) | list | length > 0

- name: Verify that install leaves a change of version to upgrade
  hosts: "{{ 'pbs_server' if lookup('ansible.builtin.env', 'PBS_TEST_TARGET') == 'container' else '!all' }}"
  gather_facts: false
  tasks:
    - name: Try a newer package
      hpcops.pbs.pbs_install:
        packages: [packages/newer.deb]
      register: refused
      failed_when: "'hpcops.pbs.upgrade does that safely' not in refused.msg | default('')"

- name: Upgrade with the newer package
  ansible.builtin.import_playbook: hpcops.pbs.upgrade
  vars:
    pbs_packages: [packages/newer.deb]
  when: lookup('ansible.builtin.env', 'PBS_TEST_TARGET') == "container"

- name: Verify the upgrade
  hosts: "{{ 'pbs_server' if lookup('ansible.builtin.env', 'PBS_TEST_TARGET') == 'container' else '!all' }}"
  gather_facts: false
  tasks:
    - name: Ask for the version
      ansible.builtin.raw: /opt/pbs/bin/qstat -Bf
      changed_when: false
      register: seen
      failed_when: "'pbs_version = 23.06.06' not in seen.stdout or 'scheduling = True' not in seen.stdout"
