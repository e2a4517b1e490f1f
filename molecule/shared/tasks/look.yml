---
# With PBS's own commands, so that the collection is not its own judge.
- name: Ask PBS
  ansible.builtin.raw: >-
    export PBS_CONF_FILE={{ pbs_conf_file | default('/etc/pbs.conf') }}; . $PBS_CONF_FILE; cd $PBS_EXEC/bin;
    ./pbsnodes -av; ./qmgr -c 'print server'; ./qmgr -c 'list hook'; cat $PBS_HOME/sched_priv/sched_config
  changed_when: false
  register: seen

- name: Compare what it says
  ansible.builtin.assert:
    that: seen.stdout | regex_findall(item.key) | length == item.value | int
    quiet: true
  loop: "{{ expected | dict2items }}"
