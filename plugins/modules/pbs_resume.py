#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: pbs_resume
short_description: Return drained nodes to service
description:
  - Returns the selected nodes that M(hpcops.pbs.pbs_drain) took, with their old comments.
  - A node that is offline for another reason stays so, and is named.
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
seealso:
  - module: hpcops.pbs.pbs_drain
"""

EXAMPLES = r"""
- name: Return them after the repair
  hpcops.pbs.pbs_resume:
    select: {nids: 8-9}
"""

RETURN = r"""
offline:
  description: The vnodes that stay offline, for another reason.
  returned: success
  type: str
  sample: node03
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
        '{"failed": true, "msg": "This module runs on the controller: call it by its full name, hpcops.pbs.pbs_resume."}'
    )
