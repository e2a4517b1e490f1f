---
- name: Ensure that the sandbox runs the newer PBS
  ansible.builtin.command:
    argv: ["{{ __sandbox_root }}/bin/sandbox", upgrade, "{{ sandbox_pbs or '23.06.06' }}"]
  register: __sandbox_upgraded
  changed_when: __sandbox_upgraded.stdout is match("upgraded")
