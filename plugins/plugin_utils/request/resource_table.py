"""What a complex's resources are."""


class ResourceTable(object):
    """`definitions` has "TYPE FLAGS" for each name. A hook does not know those that were made after it."""

    # In lower case. Only the controller knows them.
    vnode_names = frozenset()  # type: frozenset[str]

    def __init__(self, definitions):
        # type: (dict[str, str]) -> None
        self._definitions = definitions
        self._names = dict((name.lower(), name) for name in definitions)

    def knows(self, name):
        # type: (str) -> bool
        return name.lower() in self._names

    def spelled(self, name):
        # type: (str) -> str
        """PBS ignores the case of a resource's name."""
        return self._names.get(name.lower(), name)

    def type_of(self, name):
        # type: (str) -> str
        return self._definitions.get(name, "").partition(" ")[0]

    def _flags(self, name):
        # type: (str) -> str
        return self._definitions.get(name, "").partition(" ")[2]

    def is_per_host(self, name):
        # type: (str) -> bool
        return "h" in self._flags(name)

    def is_summed(self, name):
        # type: (str) -> bool
        """Whether a job has the sum of what its chunks ask for."""
        flags = self._flags(name)
        return "q" in flags or "n" in flags or "f" in flags or name not in self._definitions

    def host_part(self, resources):
        # type: (dict[str, str]) -> dict[str, str]
        return dict((name, text) for name, text in resources.items() if self.is_per_host(name))
