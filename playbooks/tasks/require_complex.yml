---
- name: Insist on a complex to work on
  ansible.builtin.fail:
    msg: The inventory group pbs_server is empty. Put one host in it for each PBS complex, and name the inventory with -i.
  when: >-
    inventory_hostname not in groups.pbs_server | default([])
    and not (pbs_snapshot | default('') or pbs_export_torque_server | default('') or pbs_export_torque_nodes | default(''))
