#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: pbs_upgrade
short_description: Carry a PBS complex through an upgrade
description:
  - The steps of the playbooks C(upgrade), C(upgrade_prepare), C(upgrade_finish) and C(upgrade_cleanup), which C(docs/upgrading.md) describes.
  - Each step can be run again after an interruption.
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
  step:
    description: V(prepare) checks, saves and drains. V(installing) and V(installed) record the progress of the install step. V(finish) carries values over, verifies and resumes. V(cleanup) deletes stale vnodes that were left.
    type: str
    required: true
    choices: [prepare, installing, installed, finish, cleanup]
  to:
    description: The version to check the way to. By default the newest that the collection knows.
    type: str
  ignore:
    description: Checks whose findings do not stop V(prepare).
    type: list
    elements: str
    default: []
  accept:
    description: Whether V(finish) resumes scheduling although verification found differences.
    type: bool
    default: false
  host:
    description: The host on which the install step has ended.
    type: str
  drain_seconds:
    description: How long V(prepare) waits for running jobs.
    type: int
    default: 3600
  inventory_seconds:
    description: How long V(finish) waits for the server and the new vnodes.
    type: int
    default: 900
  cleanup_seconds:
    description: The time budget for deleting stale vnodes where that is slow.
    type: int
    default: 60
"""

EXAMPLES = r"""
- name: Report whether the complex is ready
  hpcops.pbs.pbs_upgrade:
    step: prepare
    to: 23.06.06
  check_mode: true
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
summary:
  description: What was found, carried and left, as lines for people.
  returned: success
  type: list
pending:
  description: Whether an upgrade is under way.
  returned: success
  type: bool
installed:
  description: The hosts on which the install step has ended.
  returned: while an upgrade is under way
  type: list
report:
  description: The file with the report.
  returned: when one was written
  type: str
"""

if __name__ == "__main__":
    print(
        '{"failed": true, "msg": "This module runs on the controller: call it by its full name, hpcops.pbs.pbs_upgrade."}'
    )
