#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: pbs_request_info
short_description: Explain where a job request can run, and why not
description:
  - Says whether PBS refuses a request, can never run it, or runs it on an idle machine.
  - It is no scheduler; what it leaves out is named in RV(not_modelled).
version_added: 0.1.0
author: The hpcops.pbs contributors
extends_documentation_fragment:
  - hpcops.pbs.common
  - hpcops.pbs.common.snapshot
options:
  request:
    description: Arguments of qsub, as one string or a list. They override the script's directives.
    type: raw
  script:
    description: A job script on the controller.
    type: str
  nids:
    description: Cray nids as text, like V(12-13), for which to write a request.
    type: raw
"""

EXAMPLES = r"""
- name: Ask where a Xeon Phi job can run
  hpcops.pbs.pbs_request_info:
    request: -l select=2:hbmem=1gb -l place=scatter
  register: answer
"""

RETURN = r"""
verdict:
  description: V(runs), V(never) or V(refused).
  returned: success
  type: str
reason:
  description: The constraint at fault.
  returned: success
  type: str
suggestion:
  description: What to write after C(qsub -l) for a request that works. Empty if none is needed or found.
  returned: success
  type: str
queue:
  description: The queue in which the job ends up.
  returned: success
  type: str
chunks:
  description: For each chunk C(select) with its defaults, C(count), the C(vnodes) that could serve it, and in C(reboot) those that would need one.
  returned: success
  type: list
notes:
  description: Warnings, such as for a resource that the scheduler ignores.
  returned: success
  type: list
not_modelled:
  description: What may bear on the job and was left out.
  returned: success
  type: list
summary:
  description: The answer as lines for people.
  returned: success
  type: list
"""

if __name__ == "__main__":
    print(
        '{"failed": true, "msg": "This module runs on the controller: call it by its full name, hpcops.pbs.pbs_request_info."}'
    )
