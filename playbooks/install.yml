---
- name: Install PBS on the servers
  hosts: "{{ 'pbs_server' if groups.pbs_server | default([]) else 'localhost' }}"
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Check the inventory
      ansible.builtin.import_tasks: tasks/require_complex.yml

    - name: Install PBS on the servers
      ansible.builtin.import_role:
        name: hpcops.pbs.pbs
        tasks_from: install

- name: Install PBS on the MoMs' hosts and the clients
  hosts: "{{ (['pbs_mom', 'pbs_client'] | select('in', groups) | list or ['pbs_server']) + ['!pbs_server'] }}"
  gather_facts: false
  tasks:
    - name: Install PBS on the MoMs' hosts and the clients
      ansible.builtin.import_role:
        name: hpcops.pbs.pbs
        tasks_from: install
