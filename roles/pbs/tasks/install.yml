---
- name: Ensure that PBS is installed and running
  hpcops.pbs.pbs_install:
    packages: "{{ pbs_packages }}"
    conf: "{{ pbs_conf }}"
    server_releases: "{{ dict(servers | zip(servers | map('extract', hostvars) | map(attribute='__pbs_install.release', default=''))) }}"
  vars:
    servers: "{{ groups.pbs_server | default([]) }}"
  ignore_unreachable: "{{ inventory_hostname not in groups.pbs_server | default([]) }}"
  register: __pbs_install
