#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: pbs_sched_config
short_description: Manage keys of the PBS scheduler's sched_config
description:
  - The rest of the file stays byte for byte. It is replaced atomically, and the scheduler gets a HUP if it changed.
version_added: 0.1.0
author: The hpcops.pbs contributors
extends_documentation_fragment:
  - hpcops.pbs.common
  - hpcops.pbs.common.records
options:
  settings:
    description: Keys and their values. A list gives a line for each member, and V(null) removes the key.
    type: dict
    required: true
"""

EXAMPLES = r"""
- name: Prefer nodes that need no reboot
  hpcops.pbs.pbs_sched_config:
    settings: {provision_policy: avoid_provision}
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
        '{"failed": true, "msg": "This module runs on the controller: call it by its full name, hpcops.pbs.pbs_sched_config."}'
    )
