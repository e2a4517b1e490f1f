#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: pbs_request_info
short_description: Explain where a job request can run, or why a job is not running
description:
  - Says whether PBS refuses a request, can never run it, or runs it on an idle machine.
  - For a job that waits, says why it is not running now, and what would change that.
  - It is not a scheduler; what it leaves out is named in RV(not_modelled).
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
  user:
    description:
      - Who submits the request, as V(alice) or V(alice@login1). Access lists and limits are then applied too.
      - The groups are those on the server's host; a snapshot does not know them.
    type: str
  job:
    description: In place of a request, the id of a job that waits, like V(12), or V(all).
    type: raw
"""

EXAMPLES = r"""
- name: Ask where a Xeon Phi job can run
  hpcops.pbs.pbs_request_info:
    request: -l select=2:hbmem=1gb -l place=scatter
  register: answer

- name: Ask why the waiting jobs are not running
  hpcops.pbs.pbs_request_info:
    job: all
  register: answer
"""

RETURN = r"""
verdict:
  description: V(runs), V(never) or V(refused), on an idle machine.
  returned: unless O(job=all)
  type: str
reason:
  description: The constraint at fault, or what the job waits for.
  returned: unless O(job=all)
  type: str
suggestion:
  description: What to write after C(qsub -l) for a request that works. Empty if none is needed or found. For a job, what would change its cause.
  returned: unless O(job=all)
  type: str
queue:
  description: The queue in which the job ends up.
  returned: unless O(job=all)
  type: str
chunks:
  description: For each chunk C(select) with its defaults, C(count), the C(vnodes) that could serve it, and in C(reboot) those that would need one.
  returned: unless O(job=all)
  type: list
notes:
  description: Warnings, such as for a resource that the scheduler ignores.
  returned: for a request
  type: list
not_modelled:
  description: What may bear on the job and was left out.
  returned: for a request
  type: list
job:
  description: The job's full id.
  returned: for one job
  type: str
  sample: 12.sdb
cause:
  description: The kind of the first thing that keeps the job from running.
  returned: for one job
  type: str
  choices: [hold, dependency, start_time, suspended, queue_stopped, scheduling_off, no_scheduler, routing, run_limit, dedicated_time, prime_time,
    reservation, nodes_busy, nodes_offline, nodes_provisioning, never, shared_resource, unknown, running, finished]
  sample: run_limit
causes:
  description: All that keeps it from running, in order, each with C(cause), C(reason) and C(suggestion).
  returned: for one job
  type: list
comment:
  description: The job's comment, in which the scheduler gives its own reason.
  returned: for one job
  type: str
estimated_start:
  description: When the scheduler expects to start it. Empty unless it is one of the top jobs.
  returned: for one job
  type: str
groups:
  description:
    - The waiting jobs by their first cause, the largest group first. Each has C(cause), C(count) and C(jobs).
    - C(comment) and C(estimated_start) are those of its first job, and so are C(reason) and C(suggestion), which the 40 largest groups have.
  returned: for O(job=all)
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
