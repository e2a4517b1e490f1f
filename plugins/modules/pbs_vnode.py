#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: pbs_vnode
short_description: Manage values on PBS vnodes
description:
  - Acts on the vnodes that meet all of O(names), O(nids) and O(where) that are given.
version_added: 0.1.0
author: The hpcops.pbs contributors
extends_documentation_fragment:
  - hpcops.pbs.common
  - hpcops.pbs.common.alps
  - hpcops.pbs.common.writing
  - hpcops.pbs.common.records
options:
  names:
    description: Vnode or host names, with ranges like V(node[01-04]).
    type: raw
  nids:
    description: Cray nids as text, like V(8-11,20).
    type: raw
  where:
    description: What ALPS or PBS must know of the node.
    type: dict
  resources:
    description: Values of C(resources_available). V(null) unsets.
    type: dict
  attributes:
    description: Vnode attributes, such as C(priority), C(comment) and C(state).
    type: dict
  add:
    description: Members to append to string_array resources.
    type: dict
  remove:
    description: Members to take out of string_array resources.
    type: dict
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
