---
- name: Configure the MoMs as a plain role would
  hosts: pbs_mom
  gather_facts: false
  vars:
    priv: "{{ box }}/moms/{{ inventory_hostname }}/mom_priv"
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    ansible_pipelining: true
  tasks:
    - name: Write the config
      ansible.builtin.template:
        src: "{{ box }}/config.j2"
        dest: "{{ priv }}/config"
        mode: "0644"
      notify: HUP the MoM

    - name: Copy the scripts
      ansible.builtin.copy:
        src: "{{ box }}/script"
        dest: "{{ priv }}/{{ item }}"
        mode: "0700"
      loop: [prologue, epilogue]

  handlers:
    - name: HUP the MoM
      ansible.builtin.shell: kill -HUP "$(cat {{ priv }}/mom.lock)"
      changed_when: true
