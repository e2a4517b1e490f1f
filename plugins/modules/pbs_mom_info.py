#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: pbs_mom_info
short_description: Read a MoM's files
description:
  - Runs on the MoM's own host. Its results, by host, are the option C(moms) of the modules that save, export or examine a complex.
version_added: 0.2.0
author: The hpcops.pbs contributors
extends_documentation_fragment:
  - hpcops.pbs.common
  - hpcops.pbs.common.snapshot
seealso:
  - module: hpcops.pbs.pbs_mom
"""

EXAMPLES = r"""
- name: Read the MoM
  hpcops.pbs.pbs_mom_info:
  register: mom
"""

RETURN = r"""
version:
  description: The version of PBS on the host.
  returned: success
  type: str
  sample: 23.06.06
running:
  description: Whether the MoM runs.
  returned: success
  type: bool
config:
  description: The values of each key of its config.
  returned: success
  type: dict
  sample: {$clienthost: [sdb]}
files:
  description: Its config, prologue, epilogue and vnode definitions by their paths in C(mom_priv), each in hexadecimal.
  returned: success
  type: dict
refused:
  description: The scripts that PBS would not run, because of their mode or owner.
  returned: success
  type: list
  elements: str
drift:
  description: What M(hpcops.pbs.pbs_mom) would change by the host's variables, as the lines of a diff.
  returned: success
  type: list
  elements: str
mistake:
  description: Why it would refuse those variables. Empty if it would not.
  returned: success
  type: str
"""

if __name__ == "__main__":
    print(
        '{"failed": true, "msg": "This module runs on the controller: call it by its full name, hpcops.pbs.pbs_mom_info."}'
    )
