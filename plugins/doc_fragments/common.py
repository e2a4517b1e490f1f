"""Documentation, and so options, that several modules share."""

import json

from ..plugin_utils.want.declared import site_options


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

    MOMS = r"""
options:
  moms:
    description: By host, what M(hpcops.pbs.pbs_mom_info) or M(hpcops.pbs.pbs_mom) has just returned there. Without it, the MoMs are left out.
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

    # Each option is the role's variable of that name with pbs_ before it.
    SITE = json.dumps({"options": site_options()})
    VNODE_RULE = json.dumps({"options": site_options()["vnodes"]["suboptions"]})
    NODE_ENTRY = json.dumps({"options": site_options()["nodes"]["suboptions"]})
    EXTRA_ATTRIBUTES = json.dumps({"options": {"extra_attributes": site_options()["extra_attributes"]}})

    RECORDS = r"""
options:
  upgrade_dir:
    description:
      - Where snapshots and the records of runs and upgrades are kept on the controller, in a directory for each complex.
      - By default the variable C(pbs_upgrade_dir), else C(.pbs_records) beside the inventory.
    type: str
"""
