#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: pbs_xeon_phi_mode
short_description: Boot Xeon Phi nodes into a mode
description:
  - Takes the nodes offline, reboots each as soon as its jobs have ended, and returns it to service in the new mode.
  - It skips nodes that run the mode already, and returns to service a node whose provisioning failed.
  - It never ends a job. If it is interrupted, running it again finishes the work.
version_added: 0.1.0
author: The hpcops.pbs contributors
extends_documentation_fragment:
  - hpcops.pbs.common
  - hpcops.pbs.common.alps
  - hpcops.pbs.common.writing
options:
  select:
    description: The nodes, by C(names), C(vnodes), C(nids) or C(where), as in a vnode rule.
    type: dict
    required: true
  mode:
    description: Like V(quad_100) or V(snc4_0).
    type: str
    required: true
  wait_seconds:
    description: How long to wait for jobs and reservations to leave a node. After that it stays in service in its old mode.
    type: int
    default: 3600
  xeon_phi:
    description:
      - As for M(hpcops.pbs.pbs_config). Only C(capmc), C(cnselect), C(poll_seconds) and C(timeout_seconds) are used.
      - Without it, those of the installed provision hook are.
    type: dict
seealso:
  - module: hpcops.pbs.pbs_config
"""

EXAMPLES = r"""
- name: Keep a pool of nodes in snc4_0
  hpcops.pbs.pbs_xeon_phi_mode:
    select: {nids: 40-47}
    mode: snc4_0
"""

RETURN = r"""
booted:
  description: The nids that were rebooted into the mode.
  returned: success
  type: str
  sample: 40-42,47
returned:
  description: The nids that ran the mode already, and were only returned to service.
  returned: success
  type: str
  sample: "41"
unchanged:
  description: The nids that ran the mode already.
  returned: success
  type: str
  sample: 43-44
commands:
  description: The qmgr commands, with a range of vnodes in place of a command for each.
  returned: success
  type: list
  elements: str
notes:
  description: The nodes that were left out. Each is also shown as a warning.
  returned: success
  type: list
  elements: str
"""

if __name__ == "__main__":
    print(
        '{"failed": true, "msg": "This module runs on the controller: call it by its full name, hpcops.pbs.pbs_xeon_phi_mode."}'
    )
