"""Documentation, and so options, that several modules share."""


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  pbs_conf_file:
    description: PBS's configuration file on the host. By default the variable C(pbs_conf_file), else C(/etc/pbs.conf).
    type: str
  timeout:
    description: The time limit of each remote command, in seconds. By default the variable C(pbs_timeout), else 120.
    type: int
attributes:
  action:
    description: Runs on the controller, and needs only C(/bin/sh), coreutils, gzip and PBS's commands on the host.
    support: full
  check_mode:
    description: Can run in check mode, where it changes nothing.
    support: full
  diff_mode:
    description: Shows what it changes, if anything, as one line for each change.
    support: full
notes:
  - Call it by its full name, which begins with C(hpcops.pbs.).
requirements:
  - ClusterShell and lxml on the controller
"""

    SNAPSHOT = r"""
options:
  snapshot:
    description: A snapshot directory or tarball on the controller, to read in place of the live server.
    type: str
"""

    ALPS = r"""
options:
  alps:
    description:
      - What M(hpcops.pbs.cray_info) returned, where ALPS does not answer on the server's host.
      - Without it, ALPS is asked on the server's host when the complex is a Cray.
    type: dict
"""

    WRITING = r"""
options:
  write_method:
    description:
      - How vnode values are written. V(auto) takes the faster of one qmgr batch and one run of a periodic server hook.
      - By default the variable C(pbs_write_method), else V(auto).
    type: str
    choices: [auto, qmgr, bulk]
  restart_guard:
    description:
      - Whether a hook keeps offline states and comments through a restart of OpenPBS 22 and later.
      - V(auto) installs it with the first change to a complex, or when a vnode is offline.
      - By default the variable C(pbs_restart_guard), else V(auto).
    type: str
    choices: [auto, always, never]
"""

    SITE = r"""
options:
  resources:
    description: Custom resources by name, as the variable C(pbs_resources).
    type: dict
  vnodes:
    description: Rules for vnode values, as the variable C(pbs_vnodes). A later rule wins.
    type: list
    elements: dict
  xeon_phi:
    description: Modes, fence and provision hook settings, as the variable C(pbs_xeon_phi). Left out, an installed fence and hook settings stay.
    type: dict
  queues:
    description: Queues by name, as the variable C(pbs_queues).
    type: dict
  server_attributes:
    description: The server's attributes, as the variable C(pbs_server_attributes).
    type: dict
  sched_attributes:
    description: The default scheduler's attributes, as the variable C(pbs_sched_attributes).
    type: dict
  sched_config:
    description: Keys of sched_config, as the variable C(pbs_sched_config).
    type: dict
  hooks:
    description: The site's hooks by name, as the variable C(pbs_hooks).
    type: dict
  inventory_check:
    description: Whether PBS's ALPS inventory check is replaced where it would misfire. By default V(auto).
    type: str
    choices: [auto, builtin]
  fabrics:
    description: Fabrics in order of preference, as the variable C(pbs_fabrics). Left out, installed ones stay.
    type: dict
  fabric_routing:
    description: The fabrics' routing queue, as the variable C(pbs_fabric_routing).
    type: dict
  job_switches:
    description: Job switches by name, as the variable C(pbs_job_switches). Left out, installed ones stay.
    type: dict
"""

    RECORDS = r"""
options:
  upgrade_dir:
    description:
      - Where snapshots and the records of runs and upgrades are kept on the controller, in a directory for each complex.
      - By default the variable C(pbs_upgrade_dir), else C(.pbs_records) beside the inventory.
    type: str
"""
