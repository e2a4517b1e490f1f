#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: cray_info
short_description: Read a Cray's nodes from ALPS
description:
  - Asks apbasil in BASIL 1.0 to 1.7, or reads a snapshot. TRANSIENT errors are retried.
version_added: 0.1.0
author: The hpcops.pbs contributors
extends_documentation_fragment:
  - hpcops.pbs.common
  - hpcops.pbs.common.snapshot
options:
  nodes:
    description: Whether to return RV(nodes), a row for each node.
    type: bool
    default: true
  inventory:
    description: Whether to ask the large INVENTORY query, which alone has cnames and labels. By default as O(nodes).
    type: bool
  replies:
    description: Whether to return ALPS's replies too, for a snapshot that another task saves.
    type: bool
    default: false
  apbasil:
    description: The path of apbasil. By default the MoM's C($alps_client), else the one under the variable C(pbs_cray_root).
    type: str
"""

EXAMPLES = r"""
- name: Find the Xeon Phi nodes
  hpcops.pbs.cray_info:
    nodes: false
  register: cray
"""

RETURN = r"""
mpp_host:
  description: The Cray's name, which BASIL 1.0 leaves empty.
  returned: success
  type: str
groups:
  description: Like nodes together, with C(nids) as ranges, C(count), and the keys of RV(nodes).
  returned: success
  type: list
nodes:
  description: For each node C(nid), C(cname), C(role), C(state), C(segments), C(cores), C(cpus), C(mem), C(accelerators), C(labels), C(xeon_phi), C(mode) and C(hbmem).
  returned: when O(nodes=true)
  type: list
engine:
  description: ALPS's C(name), C(version) and C(basil_support).
  returned: when the inventory was asked for
  type: dict
replies:
  description: The replies, gzipped and in base64.
  returned: when O(replies=true)
  type: dict
"""

if __name__ == "__main__":
    print(
        '{"failed": true, "msg": "This module runs on the controller: call it by its full name, hpcops.pbs.cray_info."}'
    )
