#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: pbs_drain
short_description: Take nodes out of service, and wait for their jobs
description:
  - Takes the nodes offline, with the reason, who and when as their comment. Their old comments are kept in it.
  - It never ends a job. If it is interrupted or its time runs out, the nodes stay offline, and it can be run again.
version_added: 0.2.0
author: The hpcops.pbs contributors
extends_documentation_fragment:
  - hpcops.pbs.common
  - hpcops.pbs.common.alps
  - hpcops.pbs.common.writing
options:
  select:
    description: The nodes, by C(names), C(group), C(nids) or C(where), as in a vnode rule. A node counts with all its vnodes.
    type: dict
    required: true
  reason:
    description: Why, for those who see the nodes offline.
    type: str
    required: true
  wait_seconds:
    description: How long to wait for their jobs before it fails. With V(0) it neither waits nor fails.
    type: int
    default: 3600
seealso:
  - module: hpcops.pbs.pbs_resume
"""

EXAMPLES = r"""
- name: Empty two nodes for a repair
  hpcops.pbs.pbs_drain:
    select: {nids: 8-9}
    reason: New memory
    wait_seconds: 7200
"""

RETURN = r"""
vnodes:
  description: The vnodes of the selected nodes.
  returned: success
  type: str
  sample: node[01-04]
idle:
  description: Whether no job is left on them.
  returned: success
  type: bool
  sample: true
jobs:
  description: The jobs that still run on them.
  returned: success
  type: list
  elements: str
  sample: [12.sdb]
reservations:
  description: The reservations that have some of them.
  returned: success
  type: list
  elements: str
  sample: [R7.sdb]
commands:
  description: The qmgr commands, with a range of vnodes in place of a command for each.
  returned: success
  type: list
  elements: str
notes:
  description: What was left as it is. Each is also shown as a warning.
  returned: success
  type: list
  elements: str
"""

if __name__ == "__main__":
    print(
        '{"failed": true, "msg": "This module runs on the controller: call it by its full name, hpcops.pbs.pbs_drain."}'
    )
