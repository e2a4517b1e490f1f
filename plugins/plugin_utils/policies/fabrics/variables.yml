---
fabrics:
  description:
    - Fabrics by name, in order of preference.
    - Each is a range of names, or takes the selectors of a vnode rule.
    - If a task leaves it out, installed ones stay.
  type: dict
fabric_routing:
  description: The fabrics' routing queue.
  type: dict
  suboptions:
    queue:
      description: Its name. By default V(fabrics).
      type: str
    default:
      description: Whether it becomes the server's default queue.
      type: bool
    interval_seconds:
      description: How often waiting jobs are moved to a fabric with room. By default 30.
      type: int
