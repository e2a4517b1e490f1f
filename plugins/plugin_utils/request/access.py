"""Who a job's owner is, and what access lists say of them."""

from .text import is_true, members_of


class Owner(object):
    """`is_in_group` takes a group's name. It and the `host` are None where they are not known."""

    def __init__(self, name, host=None, is_in_group=None):
        self.name, self.host, self.is_in_group = name, host, is_in_group

    def __str__(self):
        return "%s@%s" % (self.name, self.host) if self.host else str(self.name)

    def matches_host(self, entry):
        if entry == "*":
            return True
        if self.host is None:
            return None
        host, entry = self.host.lower(), entry.lower()
        return host.endswith(entry[1:]) if entry.startswith("*") else host == entry

    def matches_user(self, entry):
        name, _, host = entry.partition("@")
        return name == self.name and self.matches_host(host or "*")

    def matches_group(self, entry):
        return self.is_in_group(entry) if self.is_in_group else None


def list_allows(text, matches):
    """The first entry that matches decides. None if that cannot be told."""
    otherwise = False
    for entry in members_of(text):
        if entry in ("+", "-"):
            otherwise = entry == "+"
            continue
        is_match = matches(entry.lstrip("+-"))
        if is_match is None:
            return None
        if is_match:
            return not entry.startswith("-")
    return otherwise


def access_verdicts(owner, values, server):
    """For each access list that is switched on in `values`: its name, and True, False or None for not known."""
    for kind in ("host", "user", "group"):
        if is_true(values.get("acl_%s_enable" % kind)):
            name = "acl_%ss" % kind
            # An empty list of hosts means the server's own.
            text = values.get(name) or (server.get("server_host", "") if kind == "host" else "")
            yield name, owner and list_allows(text, getattr(owner, "matches_" + kind))


def is_listed_as(role, owner, server):
    """`role` is managers or operators. Root is taken for both."""
    return owner.name == "root" or list_allows(server.get(role), owner.matches_user) is not False
