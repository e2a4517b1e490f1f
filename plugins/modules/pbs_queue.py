#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: pbs_queue
short_description: Manage a PBS queue
description:
  - A queue with jobs, tied vnodes or routes to it is not deleted.
version_added: 0.1.0
author: The hpcops.pbs contributors
extends_documentation_fragment:
  - hpcops.pbs.common
  - hpcops.pbs.common.records
  - hpcops.pbs.common.extra_attributes
options:
  name:
    description: The queue.
    type: str
    required: true
  attributes:
    description: Its attributes, by PBS's names. V(null) unsets.
    type: dict
  state:
    description: Whether it should exist.
    type: str
    choices: [present, absent]
    default: present
"""

EXAMPLES = r"""
- name: Offer a short queue
  hpcops.pbs.pbs_queue:
    name: debug
    attributes:
      resources_max: {walltime: "00:30:00"}
      enabled: true
      started: true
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
        '{"failed": true, "msg": "This module runs on the controller: call it by its full name, hpcops.pbs.pbs_queue."}'
    )
