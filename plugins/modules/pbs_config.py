#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: pbs_config
short_description: Converge a PBS complex to one description
description:
  - Plans every change before the first write, applies them, and reads back until nothing is left to plan.
  - Only what is named is managed. On a Cray, Xeon Phi vnodes also get what they need with no option given.
  - The options are the role's variables without C(pbs_), which C(docs/variables.md) describes.
version_added: 0.1.0
author: The hpcops.pbs contributors
extends_documentation_fragment:
  - hpcops.pbs.common
  - hpcops.pbs.common.moms
  - hpcops.pbs.common.site
  - hpcops.pbs.common.alps
  - hpcops.pbs.common.writing
  - hpcops.pbs.common.snapshot
  - hpcops.pbs.common.records
options:
  backup:
    description: Whether to save a whole snapshot, beside the record of the run, under O(upgrade_dir) before the first write.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Mark two nodes, and give them a queue
  hpcops.pbs.pbs_config:
    resources:
      intel_node: {type: string_array, flag: h}
    vnodes:
      - nids: 8-9
        resources: {intel_node: "yes"}
    queues:
      intel: {default_chunk: {intel_node: "yes"}, enabled: true, started: true}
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
needs_mom_hup:
  description: Whether a Cray has vnodes that the scheduler skips until their MoM gets a HUP. M(hpcops.pbs.pbs_mom) can send that.
  returned: success
  type: bool
snapshot:
  description: The snapshot from before the run.
  returned: when one was saved
  type: str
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
        '{"failed": true, "msg": "This module runs on the controller: call it by its full name, hpcops.pbs.pbs_config."}'
    )
