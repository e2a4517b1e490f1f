#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: pbs_vnode
short_description: Manage values on PBS vnodes
description:
  - Acts on the vnodes that meet all of O(names), O(vnodes), O(group), O(nids) and O(where) that are given.
version_added: 0.1.0
author: The hpcops.pbs contributors
extends_documentation_fragment:
  - hpcops.pbs.common
  - hpcops.pbs.common.alps
  - hpcops.pbs.common.writing
  - hpcops.pbs.common.records
  - hpcops.pbs.common.extra_attributes
  - hpcops.pbs.common.vnode_rule
"""

EXAMPLES = r"""
- name: Give four nodes a role
  hpcops.pbs.pbs_vnode:
    nids: 8-11
    add: {vntype: [blue]}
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
        '{"failed": true, "msg": "This module runs on the controller: call it by its full name, hpcops.pbs.pbs_vnode."}'
    )
