---
job_switches:
  description:
    - Job switches by name.
    - Each takes C(start), C(stop), C(type), C(groups), C(values) and C(timeout_seconds).
    - If a task leaves it out, installed ones stay.
  type: dict
