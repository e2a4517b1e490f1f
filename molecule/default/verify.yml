---
- name: Verify
  hosts: pbs_server
  gather_facts: false
  tasks:
    - name: Count the lines that PBS must show
      ansible.builtin.include_tasks: ../shared/tasks/look.yml
      vars:
        # PBS 14 has a vnode for each segment, cannot provision a node of several, and has no inventory check.
        is_14: "{{ 'pbs_version = 14.' in seen.stdout }}"
        expected:
          resources_available.intel_node = yes: "{{ 8 if is_14 else 4 }}"
          vntype = cray_compute,blue: "{{ 4 if is_14 else 2 }}"
          aoe = quad_100,quad_0,snc4_0: "{{ seen.stdout | regex_findall('current_aoe = quad' if is_14 else 'current_aoe') | length }}"
          set queue debug resources_max.walltime = 00:30:00: 1
          Hook (?:audit|hpcops_xeon_phi_provision|hpcops_inventory_check): "{{ 2 if is_14 else 3 }}"
          (?:hbmem, intel_node, scratch|intel_node, scratch, hbmem)": 1
