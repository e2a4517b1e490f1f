#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: pbs_undo
short_description: Take back what one run changed
description:
  - Each run that writes records what it changes from and to. This puts those values back, and nothing else.
  - A value that someone has changed since is left, and named in RV(notes).
  - Policies go as they do when their variables are taken away.
version_added: 0.2.0
author: The hpcops.pbs contributors
extends_documentation_fragment:
  - hpcops.pbs.common
  - hpcops.pbs.common.moms
  - hpcops.pbs.common.alps
  - hpcops.pbs.common.writing
  - hpcops.pbs.common.records
options:
  run:
    description: The record of the run on the controller, which that run returned as C(run).
    type: str
    required: true
"""

EXAMPLES = r"""
- name: Close a queue for a while
  hpcops.pbs.pbs_queue:
    name: workq
    attributes: {enabled: false}
  register: closing

- name: Put it back as it was
  hpcops.pbs.pbs_undo:
    run: "{{ closing.run }}"
  when: closing.run is defined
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
        '{"failed": true, "msg": "This module runs on the controller: call it by its full name, hpcops.pbs.pbs_undo."}'
    )
