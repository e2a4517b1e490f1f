---
- name: Restart the server, and compare its whole configuration
  hosts: pbs_server
  gather_facts: false
  vars:
    environment_of_pbs: export PBS_CONF_FILE={{ pbs_conf_file | default('/etc/pbs.conf') }}; . $PBS_CONF_FILE; cd $PBS_EXEC/bin
    # A stale vnode keeps only what qmgr set, so it is left out.
    listing: >-
      {{ environment_of_pbs }};
      { ./pbsnodes -av | sed -n '/./{H;$!d};x;/state = [^\n]*Stale/!p'; ./qmgr -c 'print server'; ./qmgr -c 'print hook';
      ./qmgr -c 'list pbshook'; cat $PBS_HOME/sched_priv/sched_config; } | grep -v 'last_\|pcpus\|resources_assigned' | sort
  tasks:
    - name: Read the configuration
      ansible.builtin.raw: "{{ listing }}"
      changed_when: false
      register: before

    - name: Restart the server
      ansible.builtin.raw: >-
        {{ environment_of_pbs }};
        if [ -x sandbox ]; then ./sandbox restart; else
        pid=$(head -n 1 $PBS_HOME/server_priv/server.lock); ./qterm -t quick; while [ -e /proc/$pid/exe ]; do sleep 0.1; done;
        setsid ../sbin/pbs_server >/dev/null 2>&1; sleep 5; kill -HUP $(cat $PBS_HOME/mom_priv/mom.lock); fi
      changed_when: true

    - name: Wait until it shows the same configuration
      ansible.builtin.raw: "{{ listing }}"
      changed_when: false
      register: after
      until: after.stdout == before.stdout
      retries: 12
      delay: 5
