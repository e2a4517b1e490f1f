#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: pbs_hook
short_description: Manage a PBS hook
description:
  - A new hook is enabled only once it has its body. Its configuration appears in no diff or result.
version_added: 0.1.0
author: The hpcops.pbs contributors
extends_documentation_fragment:
  - hpcops.pbs.common
  - hpcops.pbs.common.records
options:
  name:
    description: The hook.
    type: str
    required: true
  state:
    description: Whether it should exist.
    type: str
    choices: [present, absent]
    default: present
  src:
    description: A file on the controller with its body. A relative path starts at the inventory's directory.
    type: str
  content:
    description: Its body, in place of O(src).
    type: str
  config_src:
    description: A file on the controller with its configuration, which may be in a vault.
    type: str
  config:
    description: Its whole configuration, as text or as data to store as JSON.
    type: raw
  config_keys:
    description: Keys to change in its JSON configuration, at any depth. The other keys stay, and V(null) removes one.
    type: dict
  event:
    description: Its events.
    type: list
    elements: str
  enabled:
    description: Whether it runs. A new hook does by default.
    type: bool
  user:
    description: Whom it runs as.
    type: str
    choices: [pbsadmin, pbsuser]
  alarm:
    description: Its time limit in seconds.
    type: int
  freq:
    description: The seconds between runs of a periodic hook.
    type: int
  order:
    description: Its place among the hooks of an event.
    type: int
  debug:
    description: Whether PBS writes debugging files for it.
    type: bool
  fail_action:
    description: What PBS does when it fails.
    type: list
    elements: str
"""

EXAMPLES = r"""
- name: Log each submission
  hpcops.pbs.pbs_hook:
    name: audit
    event: [queuejob]
    content: |
      import pbs
      pbs.logmsg(pbs.LOG_DEBUG, "submitted by " + pbs.event().requestor)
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
        '{"failed": true, "msg": "This module runs on the controller: call it by its full name, hpcops.pbs.pbs_hook."}'
    )
