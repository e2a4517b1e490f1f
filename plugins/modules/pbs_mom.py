#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: pbs_mom
short_description: Manage a MoM's config, prologue, epilogue and vnode definitions
description:
  - Runs on the MoM's own host. With nothing to change it takes one remote execution.
  - The MoM gets a HUP only on a change. If it exits over that, it is started again with its old files and its jobs.
  - What a task leaves out is the host's variable of that name with C(pbs_mom_) before it, or else its server's.
version_added: 0.2.0
author: The hpcops.pbs contributors
extends_documentation_fragment:
  - hpcops.pbs.common
  - hpcops.pbs.common.snapshot
  - hpcops.pbs.common.records
options:
  config:
    description: Keys of C(mom_priv/config), like C($usecp). A list gives a line for each value, and V(null) removes the key.
    type: dict
  files:
    description: By the name C(prologue), C(epilogue) or C(config.d/NAME), each with C(src) or C(content), or C(state).
    type: dict
  overrides:
    description: More keys and files for some hosts. A later entry wins.
    type: list
    elements: dict
    suboptions:
      names:
        description: Host names, with ranges.
        type: raw
      group:
        description: In place of O(overrides[].names), an inventory group.
        type: raw
      config:
        description: As O(config).
        type: dict
      files:
        description: As O(files).
        type: dict
  undo:
    description: In place of those, the record of a run whose changes to this MoM are to be taken back.
    type: str
  restore:
    description: In place of those, a snapshot whose files this MoM is to have again.
    type: str
  report_vnodes:
    description: In place of those, HUP a Cray's MoM until the server has its vnodes ready for jobs.
    type: bool
    default: false
  run_name:
    description: The name of the record of this run, so that several hosts can share one. By default a new one.
    type: str
seealso:
  - module: hpcops.pbs.pbs_mom_info
"""

EXAMPLES = r"""
- name: Copy output locally, and clean up after each job
  hpcops.pbs.pbs_mom:
    config:
      $usecp: ["*:/home /home"]
      $restrict_user: true
    files:
      epilogue:
        content: |
          #!/bin/sh
          rm -rf "/scratch/$1"
"""

RETURN = r"""
running:
  description: Whether the MoM runs.
  returned: when it was read
  type: bool
needs_restart:
  description: The keys and files whose change takes full effect only when the MoM is restarted.
  returned: unless O(report_vnodes=true)
  type: list
  elements: str
  sample: [$usecp]
notes:
  description: What was skipped or deserves a look. Each is also shown as a warning.
  returned: success
  type: list
  elements: str
run:
  description: The record of this run, for O(undo).
  returned: when it wrote something
  type: str
undo:
  description: The command that takes this run back.
  returned: when it wrote something
  type: str
"""

if __name__ == "__main__":
    print(
        '{"failed": true, "msg": "This module runs on the controller: call it by its full name, hpcops.pbs.pbs_mom."}'
    )
