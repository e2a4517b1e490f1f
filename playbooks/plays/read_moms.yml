---
- name: Read the MoMs
  hosts: "{{ 'pbs_mom' if groups.pbs_mom | default([]) else '!all' }}"
  gather_facts: false
  tasks:
    # The module checks its variables. The role's own check would be one more task on each host.
    - name: Read the MoMs
      ansible.builtin.import_role:
        name: hpcops.pbs.pbs
        tasks_from: read_moms
        rolespec_validate: false
