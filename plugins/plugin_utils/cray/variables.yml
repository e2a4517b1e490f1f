---
xeon_phi:
  description:
    - Modes, fence and provision hook settings.
    - If a task leaves it out, an installed fence and the hook's settings stay.
  type: dict
  suboptions:
    modes:
      description: The modes into which jobs may reboot nodes, like V(quad_100), or V(all).
      type: raw
    replace_hook:
      description: Whether the collection's provision hook takes the place of the site's own.
      type: bool
    capmc:
      description: The path of capmc on the server's host.
      type: str
    cnselect:
      description: The path of cnselect on the server's host.
      type: str
    poll_seconds:
      description: How often the provision hook asks whether a node is ready. By default 5.
      type: float
    timeout_seconds:
      description: How long a reboot may take. By default 2400.
      type: int
inventory_check:
  description: Whether PBS's ALPS inventory check is replaced where it would misfire. By default V(auto).
  type: str
  choices: [auto, builtin]
