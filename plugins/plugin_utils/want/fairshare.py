"""The variable pbs_fairshare."""

import re
from collections.abc import Mapping

from ..errors import PbsError
from ..state.fairshare import ROOT, UNKNOWN, Entity, Tree
from . import fields

# The scheduler reads lines of up to 255 characters, and one holds two names.
_NAME = re.compile(r"[A-Za-z0-9_][!-~]{0,99}")
_OWN_GROUPS = (UNKNOWN, "TREEROOT")


def read_tree(source: str, given: object) -> Tree:
    tree: Tree = {}
    _add_members(tree, source, ROOT, given)
    return tree


def _add_members(tree: Tree, source: str, parent: str, given: object) -> None:
    for name, value in fields.mapping(source, given).items():
        here = f"{source}.{name}"
        spec = fields.mapping(here, value, ("shares", "members")) if isinstance(value, Mapping) else {"shares": value}
        if not _NAME.fullmatch(name):
            raise PbsError(f"{here}: a name has up to 100 characters of ASCII, and no blank")
        if name == UNKNOWN and parent == ROOT and "shares" not in spec:
            _add_members(tree, f"{here}.members", UNKNOWN, spec.get("members"))
            continue
        if name in _OWN_GROUPS or (name == ROOT and spec.get("members")):
            raise PbsError(
                f"{here}: the scheduler has a group of this name; unknown gets pbs_sched_config.unknown_shares"
            )
        if name in tree:
            raise PbsError(
                f"{here}: {name} is under {tree[name].parent} too, and a name can stand in the tree only once. For a user "
                "in two groups, set pbs_sched_config.fairshare_entity to egroup:euser, and write names like physics:alice."
            )
        if not re.fullmatch(r"[0-9]{1,9}", str(spec.get("shares"))):
            raise PbsError(f"{here}: its shares are a whole number, 0 or more")
        tree[str(name)] = Entity(parent, int(spec["shares"]))
        _add_members(tree, f"{here}.members", str(name), spec.get("members"))
