"""PBS's own commands and files, for hooks."""

import os

import pbs

from .command import run


def in_pbs_home(*parts):
    return os.path.join(pbs.get_pbs_conf()["PBS_HOME"], *parts)


def run_pbs(command, *arguments):
    return run_pbs_as(None, command, *arguments)


def run_pbs_as(account, command, *arguments):
    """`account` is from pwd, or None for root. Its user can read the command's environment, so that is kept small."""
    environment = account and dict(pair for pair in os.environ.items() if pair[0] in ("PATH", "PBS_CONF_FILE"))
    path = os.path.join(pbs.get_pbs_conf()["PBS_EXEC"], "bin", command)
    return run([path] + list(arguments), 60, environment, account)


def start_a_cycle():
    """Neither a move nor a node's return starts one by itself. Saying again that scheduling is on does."""
    if "True" in run_pbs("qmgr", "-c", "list server scheduling"):
        run_pbs("qmgr", "-c", "set server scheduling = True")


def listed_vnodes():
    # type: () -> list[tuple[str, dict[str, str]]]
    """Each vnode's name, with its state and its resources, for a MoM's hook.

    pbs.server().vnodes() raises there while the MoM has not yet heard of a new resource, and the hook can then set nothing.
    """
    vnodes = []  # type: list[tuple[str, dict[str, str]]]
    for line in run_pbs("qmgr", "-c", "list node @default state,resources_available").splitlines():
        key, separator, value = line.strip().partition(" = ")
        if line.startswith("Node "):
            vnodes.append((line.split()[1], {"state": ""}))
        elif separator and vnodes:
            vnodes[-1][1][key.replace("resources_available.", "")] = value
    return vnodes
