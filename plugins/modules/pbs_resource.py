#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: pbs_resource
short_description: Manage a custom PBS resource
description:
  - A host resource is also put on the C(resources) line of sched_config.
  - Deleting or retyping a resource that is in use is refused, unless forced.
version_added: 0.1.0
author: The hpcops.pbs contributors
extends_documentation_fragment:
  - hpcops.pbs.common
  - hpcops.pbs.common.records
options:
  name:
    description: The resource.
    type: str
    required: true
  type:
    description: Its type. A new resource is a string by default.
    type: str
    choices: [string, string_array, long, size, float, boolean]
  flag:
    description: Its flags, such as V(h) or V(nh).
    type: str
  state:
    description: Whether it should exist.
    type: str
    choices: [present, absent]
    default: present
  force:
    description: Whether to delete or retype it even though values are lost.
    type: bool
    default: false
  schedule:
    description: Whether it is on the C(resources) line. By default a host resource is.
    type: bool
"""

EXAMPLES = r"""
- name: Define scratch space that jobs consume
  hpcops.pbs.pbs_resource:
    name: scratch
    type: size
    flag: nh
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
        '{"failed": true, "msg": "This module runs on the controller: call it by its full name, hpcops.pbs.pbs_resource."}'
    )
