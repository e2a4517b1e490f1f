---
- name: Verify
  hosts: pbs_server
  gather_facts: false
  tasks:
    - name: Count the lines that PBS must show
      ansible.builtin.include_tasks: ../shared/tasks/look.yml
      vars:
        expected:
          resources_available.intel_node = yes: 4
          vntype = cray_compute,blue: 2
          aoe = quad_100,quad_0,snc4_0: "{{ seen.stdout | regex_findall('current_aoe') | length }}"
          set queue debug resources_max.walltime = 00:30:00: 1
          Hook (?:audit|hpcops_xeon_phi_provision|hpcops_inventory_check): 3
          hbmem, intel_node, scratch": 1
