#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: pbs_export
short_description: Write the variables that describe a PBS complex
description:
  - Leaves out what PBS or ALPS sets itself. A snapshot of Torque is translated.
version_added: 0.1.0
author: The hpcops.pbs contributors
extends_documentation_fragment:
  - hpcops.pbs.common
  - hpcops.pbs.common.moms
  - hpcops.pbs.common.alps
  - hpcops.pbs.common.snapshot
options:
  dest:
    description: A directory on the controller, which gets C(pbs.yml) and C(hooks/); or a file whose name ends in C(.yml).
    type: str
    required: true
  force:
    description: Whether to replace files that differ.
    type: bool
    default: false
  torque_server:
    description: A file on the controller with Torque's C(print server), to translate in place of reading a PBS.
    type: str
  torque_nodes:
    description: A file on the controller with Torque's C(pbsnodes -a).
    type: str
"""

EXAMPLES = r"""
- name: Describe the complex
  hpcops.pbs.pbs_export:
    dest: exported
"""

RETURN = r"""
path:
  description: The variables file.
  returned: success
  type: str
notes:
  description: What could not be exported.
  returned: success
  type: list
"""

if __name__ == "__main__":
    print(
        '{"failed": true, "msg": "This module runs on the controller: call it by its full name, hpcops.pbs.pbs_export."}'
    )
