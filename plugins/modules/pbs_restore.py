#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: pbs_restore
short_description: Put a snapshot's configuration back
description:
  - On the same PBS version, what was added since is removed too. On another, values follow their Cray nodes to the new vnode names.
  - It says what it deletes before the first write. To take back one run and nothing else, use M(hpcops.pbs.pbs_undo).
  - A vnode that was taken offline since stays offline, unless the run that saved the snapshot did it.
version_added: 0.1.0
author: The hpcops.pbs contributors
extends_documentation_fragment:
  - hpcops.pbs.common
  - hpcops.pbs.common.moms
  - hpcops.pbs.common.writing
  - hpcops.pbs.common.records
options:
  src:
    description: The snapshot on the controller whose configuration is wanted.
    type: str
    required: true
"""

EXAMPLES = r"""
- name: Go back to the saved configuration
  hpcops.pbs.pbs_restore:
    src: saved
"""

RETURN = r"""
commands:
  description: The qmgr commands, with a range of vnodes in place of a command for each.
  returned: success
  type: list
  elements: str
notes:
  description: What was skipped or deserves a look. Each is also shown as a warning.
  returned: success
  type: list
  elements: str
run:
  description: The record of this run, for M(hpcops.pbs.pbs_undo).
  returned: when it wrote something
  type: str
undo:
  description: The command that takes this run back.
  returned: when it wrote something
  type: str
"""

if __name__ == "__main__":
    print(
        '{"failed": true, "msg": "This module runs on the controller: call it by its full name, hpcops.pbs.pbs_restore."}'
    )
