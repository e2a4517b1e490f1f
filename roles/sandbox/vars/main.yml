---
__sandbox_base: "{{ inventory_dir | default(lookup('ansible.builtin.env', 'PWD'), true) }}"
__sandbox_root: "{{ [__sandbox_base, sandbox_dir | expanduser] | path_join | normpath }}"
