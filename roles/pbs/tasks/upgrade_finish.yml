---
- name: Read ALPS where it is not on the server
  ansible.builtin.include_tasks: alps.yml
  when: __pbs_alps_elsewhere

- name: Find out whether this is a Cray
  hpcops.pbs.pbs_info:
    gather: [resources]
  register: __pbs_probe
  # The last task says what is wrong with the server, or waits for it.
  failed_when: false
  when: not pbs_snapshot

- name: HUP the new MoMs until the server has their vnodes
  ansible.builtin.include_tasks: report_vnodes.yml
  when: __pbs_probe.cray | default(false)

- name: Ensure that the values are carried over and verified
  hpcops.pbs.pbs_upgrade:
    step: finish
    accept: "{{ pbs_upgrade_accept }}"
    inventory_seconds: "{{ pbs_upgrade_inventory_seconds }}"
    cleanup_seconds: "{{ pbs_upgrade_cleanup_seconds }}"
    alps: "{{ __pbs_alps }}"
    snapshot: "{{ pbs_snapshot }}"
  module_defaults:
    group/hpcops.pbs.site: "{{ __pbs_site }}"
  register: pbs_result

- name: Show the report
  ansible.builtin.debug:
    msg: "{{ pbs_result.summary }}"
