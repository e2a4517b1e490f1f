"""What one chunk needs, and whether a host has it. `taken` is what other chunks have of it, by (vnode, resource)."""

from .hosts import AMOUNT_KIND, BOOLEAN_KIND
from .text import is_true, number

ENDLESS = float("inf")


class Demand(object):
    """`kinds` are the resources that the scheduler looks at. A vnode that lacks one of `endless` has all of it."""

    def __init__(self, chunk, kinds, endless):
        self.count, self.endless = chunk.count, endless
        self.amounts, self.booleans, self.values = [], [], []
        for name, text in chunk.resources.items():
            kind = kinds.get(name)
            if kind == AMOUNT_KIND:
                need = number(text)
                if need:
                    self.amounts.append((name, need))
            elif kind == BOOLEAN_KIND:
                self.booleans.append((name, is_true(text)))
            elif kind:
                self.values.append((name, text.lower() if name == "host" else text))

    def accepts(self, vnode):
        for name, asked in self.booleans:
            if vnode.get(name, asked if name in self.endless else False) != asked:
                return False
        for name, asked in self.values:
            offered = vnode.get(name)
            if offered is None:
                if name not in self.endless:
                    return False
            elif asked not in offered:
                return False
        return True

    def is_offered_by(self, vnodes):
        """Whether each of its values is on one of them, if not all on the same."""
        for name, asked in self.booleans:
            if name not in self.endless and not any(vnode.get(name, False) == asked for vnode in vnodes):
                return False
        for name, asked in self.values:
            if name not in self.endless and not any(asked in vnode.get(name, ()) for vnode in vnodes):
                return False
        return True

    def left(self, host, at, name, taken):
        """The vnode on which a resource of this one is counted, and how much is left there."""
        has = host[at].get(name)
        if isinstance(has, list):
            at = has[0]
            has = host[at].get(name)
        if not isinstance(has, float):
            has = ENDLESS if name in self.endless else 0
        return at, has - taken.get((at, name), 0)

    def room(self, host, at, taken):
        """How many such chunks one vnode has room for."""
        room = ENDLESS
        for name, need in self.amounts:
            left = self.left(host, at, name, taken)[1]
            if left != ENDLESS:
                room = min(room, left // need)
        return room

    def take(self, host, at, times, taken):
        for name, need in self.amounts:
            key = (self.left(host, at, name, taken)[0], name)
            taken[key] = taken.get(key, 0) + need * times

    def take_across(self, host, eligible, taken):
        """One chunk from several vnodes. PBS does that only where no single vnode is large enough."""
        if len(eligible) < 2 or any(self.room(host, at, {}) >= 1 for at in eligible):
            return False
        trial = dict(taken)
        for name, need in self.amounts:
            for at in eligible:
                holder, left = self.left(host, at, name, trial)
                part = max(0, min(need, left))
                trial[holder, name] = trial.get((holder, name), 0) + part
                need -= part
            if need > 0:
                return False
        taken.update(trial)
        return True

    def servers(self, host, usable, may_span):
        """Those of the `usable` vnodes that could serve this chunk, alone or together."""
        eligible = [at for at in usable if self.accepts(host[at])]
        if may_span and self.take_across(host, eligible, {}):
            return eligible
        return [at for at in eligible if self.room(host, at, {}) >= 1]
