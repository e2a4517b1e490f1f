"""PBS's own commands and files, for hooks on the server's host."""

import os

import pbs

from .command import run


def in_pbs_home(*parts):
    return os.path.join(pbs.get_pbs_conf()["PBS_HOME"], *parts)


def run_pbs(command, *arguments):
    return run([os.path.join(pbs.get_pbs_conf()["PBS_EXEC"], "bin", command)] + list(arguments), 60)
