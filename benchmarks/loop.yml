---
- name: Set each vnode as admins do without the collection
  hosts: pbs_server
  gather_facts: false
  tasks:
    - name: Set one vnode
      ansible.builtin.command:
        argv: ["{{ qmgr }}", -c, "set node {{ item }} {{ assignment }}"]
      loop: "{{ names }}"
      changed_when: true
      vars:
        ansible_python_interpreter: "{{ ansible_playbook_python }}"
