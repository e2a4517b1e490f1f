#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: pbs_snapshot
short_description: Save a PBS complex to a snapshot
description:
  - Uses the layout of PBS's own pbs_snapshot, plus ALPS's replies. Only its owner can read it, and jobs' environments are left out.
version_added: 0.1.0
author: The hpcops.pbs contributors
extends_documentation_fragment:
  - hpcops.pbs.common
  - hpcops.pbs.common.moms
  - hpcops.pbs.common.alps
  - hpcops.pbs.common.records
options:
  dest:
    description: The directory on the controller. By default a new one under O(upgrade_dir). An earlier snapshot of this collection there is replaced.
    type: str
"""

EXAMPLES = r"""
- name: Save the complex
  hpcops.pbs.pbs_snapshot:
    dest: saved
"""

RETURN = r"""
snapshot:
  description: The directory.
  returned: success
  type: str
"""

if __name__ == "__main__":
    print(
        '{"failed": true, "msg": "This module runs on the controller: call it by its full name, hpcops.pbs.pbs_snapshot."}'
    )
