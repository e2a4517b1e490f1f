#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: pbs_doctor
short_description: Find what is wrong with a PBS complex
description:
  - Looks for known traps, and for drift from the variables and from ALPS. It fails on serious findings.
version_added: 0.1.0
author: The hpcops.pbs contributors
extends_documentation_fragment:
  - hpcops.pbs.common
  - hpcops.pbs.common.moms
  - hpcops.pbs.common.site
  - hpcops.pbs.common.alps
  - hpcops.pbs.common.snapshot
  - hpcops.pbs.common.records
options:
  html:
    description: A file on the controller for the page with the findings and the map. By default C(doctor.html) under O(upgrade_dir).
    type: str
  json:
    description: A file on the controller for the findings as JSON.
    type: str
  fail_on:
    description: The least severity that fails the task.
    type: str
    choices: [serious, warning, never]
    default: serious
"""

EXAMPLES = r"""
- name: Examine the complex
  hpcops.pbs.pbs_doctor:
    html: doctor.html
    fail_on: never
"""

RETURN = r"""
findings:
  description: Each with C(check), C(severity), C(nodes) as a range, C(problem), C(consequence) and C(fix).
  returned: always
  type: list
summary:
  description: The findings as lines for people.
  returned: success
  type: list
"""

if __name__ == "__main__":
    print(
        '{"failed": true, "msg": "This module runs on the controller: call it by its full name, hpcops.pbs.pbs_doctor."}'
    )
