#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: pbs_node
short_description: Create or delete PBS nodes
description:
  - A new node is created together with its values, so it takes no job without them.
  - Where the complex has a fence or fabrics, it takes no job until M(hpcops.pbs.pbs_config) has run.
  - A node that has jobs or reservations is never deleted.
version_added: 0.2.0
author: The hpcops.pbs contributors
extends_documentation_fragment:
  - hpcops.pbs.common
  - hpcops.pbs.common.alps
  - hpcops.pbs.common.writing
  - hpcops.pbs.common.records
  - hpcops.pbs.common.extra_attributes
  - hpcops.pbs.common.node_entry
options:
  resources:
    description: Values of C(resources_available) for the nodes' vnodes. V(null) unsets.
    type: dict
  attributes:
    description: Vnode attributes, such as C(priority) and C(comment).
    type: dict
seealso:
  - module: hpcops.pbs.pbs_vnode
"""

EXAMPLES = r"""
- name: Add two nodes
  hpcops.pbs.pbs_node:
    names: node[01-02]
    attributes: {comment: rack 7}

- name: Remove one
  hpcops.pbs.pbs_node:
    names: node02
    state: absent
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
        '{"failed": true, "msg": "This module runs on the controller: call it by its full name, hpcops.pbs.pbs_node."}'
    )
