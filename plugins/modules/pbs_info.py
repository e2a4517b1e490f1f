#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: pbs_info
short_description: Read a PBS complex
description:
  - Reads PBS Pro 12 to OpenPBS 23, live or from a snapshot.
  - Booleans, numbers and lists are typed. Sizes and times keep PBS's spelling.
version_added: 0.1.0
author: The hpcops.pbs contributors
extends_documentation_fragment:
  - hpcops.pbs.common
  - hpcops.pbs.common.snapshot
options:
  gather:
    description: What to return. By default all; the vnodes of a large machine take seconds to return.
    type: list
    elements: str
    choices: [server, sched, sched_config, resources, queues, vnodes, hooks]
"""

EXAMPLES = r"""
- name: Read the queues
  hpcops.pbs.pbs_info:
    gather: [queues]
  register: pbs
"""

RETURN = r"""
version:
  description: PBS's version.
  returned: success
  type: str
cray:
  description: Whether the complex is a Cray.
  returned: success
  type: bool
server:
  description: The server's attributes.
  returned: when gathered
  type: dict
sched:
  description: The default scheduler's attributes.
  returned: when gathered
  type: dict
sched_config:
  description: The keys of sched_config. A key that repeats has a list.
  returned: when gathered
  type: dict
resources:
  description: Custom resources by name, with C(type) and C(flag).
  returned: when gathered
  type: dict
queues:
  description: Queues by name.
  returned: when gathered
  type: dict
vnodes:
  description: Vnodes by name, with C(resources_available) as a dictionary.
  returned: when gathered
  type: dict
hooks:
  description: Site and built-in hooks by name, without bodies or configurations.
  returned: when gathered
  type: dict
"""

if __name__ == "__main__":
    print(
        '{"failed": true, "msg": "This module runs on the controller: call it by its full name, hpcops.pbs.pbs_info."}'
    )
