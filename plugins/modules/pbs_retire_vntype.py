#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: pbs_retire_vntype
short_description: Move Xeon Phi vnodes from cray_compute_knl to cray_compute
description:
  - Puts them behind the strict fence, converts queue defaults and queued jobs, and translates old scripts at submission.
  - It refuses if any vntype would then select other nodes.
version_added: 0.1.0
author: The hpcops.pbs contributors
extends_documentation_fragment:
  - hpcops.pbs.common
  - hpcops.pbs.common.site
  - hpcops.pbs.common.alps
  - hpcops.pbs.common.writing
  - hpcops.pbs.common.snapshot
  - hpcops.pbs.common.records
options:
  add_vntype:
    description: Whether the vnodes also get C(cray_compute_xeon_phi).
    type: bool
    default: false
  accept:
    description: Whether to go on although a vntype would select other nodes.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Show what retiring the legacy vntype would change
  hpcops.pbs.pbs_retire_vntype:
    accept: true
  check_mode: true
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
        '{"failed": true, "msg": "This module runs on the controller: call it by its full name, hpcops.pbs.pbs_retire_vntype."}'
    )
