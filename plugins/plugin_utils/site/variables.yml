---
resources:
  description:
    - Custom resources by name.
    - Each takes C(type), C(flag), C(schedule), C(state) and C(force), as M(hpcops.pbs.pbs_resource) does.
  type: dict
nodes:
  description:
    - The hosts that PBS is to know. A later entry wins.
    - A node that has jobs or reservations is never deleted.
  type: list
  elements: dict
  suboptions:
    names:
      description: Host names, with ranges like V(node[01-04]).
      type: raw
    group:
      description: In place of C(names), a group of the inventory or a list of them.
      type: raw
    state:
      description: Whether the nodes are to exist. By default V(present).
      type: str
      choices: [present, absent]
    mom:
      description: For one node, the name of its MoM's host if that is another.
      type: str
    port:
      description: The port of its MoM, if that is not 15002.
      type: int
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
    group:
      description: A group of the inventory, or a list of them. It means all vnodes of its hosts.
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
schedulers:
  description:
    - Further schedulers by name.
    - Each takes C(partition), C(attributes), C(config) and C(state), and its own C(fairshare), C(prime_time), C(holidays) and C(dedicated_time).
  type: dict
fairshare:
  description:
    - The whole fairshare tree. Without it, the tree is left alone.
    - Each name has its shares, or C(shares) and C(members).
  type: raw
prime_time:
  description:
    - When prime time begins and ends, under C(weekday) or a day's name. Without it, prime time is left alone.
    - A day has the times C(prime) and C(non_prime), or is just one of these two words. One that is not named has no prime time.
  type: raw
holidays:
  description: The list of all dates without prime time. Without it, the holidays are left alone.
  type: raw
dedicated_time:
  description: The list of all dedicated periods, each with C(from) and C(to). Without it, they are left alone.
  type: raw
dynamic_resources:
  description:
    - Resources of which a script tells the scheduler how much is free, such as floating licences.
    - Each takes C(src) or C(content), and C(type), C(flag), C(state) and C(force).
  type: dict
exclusive:
  description:
    - Kinds of object of which only the named ones may exist.
    - These are V(queues), V(hooks), V(resources), V(managers), V(access_lists), V(schedulers) and V(nodes).
  type: list
  elements: str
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
