---
- name: Ensure that the sandbox exists
  ansible.builtin.command:
    argv: ["{{ ansible_playbook_python }}", -B, -m, simulator, "{{ __sandbox_root }}"]
    chdir: "{{ role_path }}/files"
    stdin: "{{ __sandbox_description | to_json }}"
  vars:
    __sandbox_description:
      pbs: "{{ sandbox_pbs }}"
      xeon: "{{ sandbox_xeon }}"
      xeon_phi: "{{ sandbox_xeon_phi }}"
      hosts: "{{ sandbox_hosts }}"
      moms: "{{ sandbox_moms }}"
      vnodes_per_host: "{{ sandbox_vnodes_per_host | int }}"
      from: "{{ sandbox_from and [__sandbox_base, sandbox_from | expanduser] | path_join }}"
      legacy_vntype: "{{ sandbox_legacy_vntype }}"
      xeon_phi_suffix: "{{ sandbox_xeon_phi_suffix | bool }}"
      reboot_seconds: "{{ sandbox_reboot_seconds | float }}"
  register: __sandbox_made
  changed_when: __sandbox_made.stdout == "created"

- name: Say how to use it
  ansible.builtin.debug:
    msg: ansible-playbook -i {{ __sandbox_root }}/inventory.yml hpcops.pbs.site --diff
