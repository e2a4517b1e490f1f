---
- name: Set the site up by hand, as on 13.x
  hosts: pbs_server
  gather_facts: false
  tasks:
    - name: Run qmgr
      ansible.builtin.raw: >-
        export PBS_CONF_FILE={{ pbs_conf_file | default('/etc/pbs.conf') }}; . $PBS_CONF_FILE; $PBS_EXEC/bin/qmgr -c {{ item | quote }}
      changed_when: true
      loop:
        - create resource intel_node type = string_array, flag = h
        - set node cray1_8_0,cray1_8_1,cray1_9_0,cray1_9_1 resources_available.intel_node = yes
        - set node cray1_40_0,cray1_41_0 resources_available.vntype = cray_compute_knl
        - set node cray1_11_0 state = offline
