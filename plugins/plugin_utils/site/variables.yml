---
resources:
  description:
    - Custom resources by name.
    - Each takes C(type), C(flag), C(schedule), C(state) and C(force), as M(hpcops.pbs.pbs_resource) does.
  type: dict
vnodes:
  description:
    - Rules for vnode values. A later rule wins.
    - A rule acts on the vnodes that meet all of its selectors.
  type: list
  elements: dict
  suboptions:
    names:
      description: Host or vnode names, with ranges like V(node[01-04]). A host's name means all its vnodes.
      type: raw
    vnodes:
      description: Like C(names), but a name means only the vnode of that name.
      type: raw
    nids:
      description: Cray nids as text, like V(8-11,20).
      type: raw
    where:
      description: What ALPS or PBS must know of the node.
      type: dict
    resources:
      description: Values of C(resources_available). V(null) unsets.
      type: dict
    attributes:
      description: Vnode attributes, such as C(priority), C(comment) and C(state).
      type: dict
    add:
      description: Members to append to string_array resources.
      type: dict
    remove:
      description: Members to take out of string_array resources.
      type: dict
queues:
  description:
    - Queues by name.
    - Each takes PBS's own attribute names, and C(state).
  type: dict
server_attributes:
  description: The server's attributes, by PBS's own names.
  type: dict
sched_attributes:
  description: The default scheduler's attributes.
  type: dict
sched_config:
  description: Keys of the default scheduler's sched_config.
  type: dict
hooks:
  description:
    - The site's hooks by name.
    - Each takes the options of M(hpcops.pbs.pbs_hook).
  type: dict
extra_attributes:
  description:
    - Attributes of a commercial PBS that no OpenPBS has, and that the server does not show yet.
    - Each is a name with its type, like C(boolean), C(long), C(float), C(size), C(time), C(string) or C(string_array).
  type: dict
  suboptions:
    server:
      description: Those of the server.
      type: dict
    sched:
      description: Those of a scheduler.
      type: dict
    queue:
      description: Those of a queue.
      type: dict
    vnode:
      description: Those of a vnode.
      type: dict
