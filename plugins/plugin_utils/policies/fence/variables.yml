---
xeon_phi:
  suboptions:
    fence:
      description: How plain jobs are kept off Xeon Phi nodes. By default V(none).
      type: str
      choices: [none, priority, sort_key, queue, strict]
    queue:
      description: The queue of the V(queue) fence. By default V(xeon_phi).
      type: str
    legacy_vntype:
      description: Whether C(vntype=cray_compute_knl) is translated at submission. Left out, it stays as it is.
      type: bool
