#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: pbs_server
short_description: Manage the PBS server's and scheduler's attributes
description:
  - Attributes that are not named stay as they are.
version_added: 0.1.0
author: The hpcops.pbs contributors
extends_documentation_fragment:
  - hpcops.pbs.common
  - hpcops.pbs.common.records
  - hpcops.pbs.common.extra_attributes
options:
  attributes:
    description: The server's attributes, by PBS's names. V(null) unsets.
    type: dict
  sched_attributes:
    description: The default scheduler's attributes.
    type: dict
"""

EXAMPLES = r"""
- name: Keep job history for a day
  hpcops.pbs.pbs_server:
    attributes: {job_history_enable: true, job_history_duration: "24:00:00"}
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
        '{"failed": true, "msg": "This module runs on the controller: call it by its full name, hpcops.pbs.pbs_server."}'
    )
