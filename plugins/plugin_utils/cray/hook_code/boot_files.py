"""What the hooks know of the reboots, in PBS_HOME/hpcops/boots. It outlasts any process, and the server.

asked/ID      the modes that a job which is about to start needs, by vnode
running       the boots that are under way; only the holder of `lock` writes it
ended/VNODE   how a boot ended, until PBS is told
told/VNODE    the same, once the vnode's own hook has told PBS
held/VNODE    the vnode's comment at the time when the guard took it offline
"""

import errno
import json
import os

from ...hooks.hook_code.durable import write_durably
from ...hooks.hook_code.pbs_commands import in_pbs_home

ASKED, ENDED, TOLD, HELD = "asked", "ended", "told", "held"


def boot_path(*parts):
    return in_pbs_home("hpcops", "boots", *parts)


def names_in(folder):
    try:
        return sorted(name for name in os.listdir(boot_path(folder)) if not name.startswith("."))
    except EnvironmentError:
        return []


def read_entry(*parts):
    """None if there is none."""
    try:
        with open(boot_path(*parts)) as file:
            return json.load(file)
    except (EnvironmentError, ValueError):
        return None


def write_entry(value, *parts):
    # A thousand syncs would take long. The list of running boots is what must outlast a crash of the host.
    write_durably(boot_path(*parts), json.dumps(value), syncs=len(parts) == 1)


def remove_entry(*parts):
    try:
        os.remove(boot_path(*parts))
    except EnvironmentError as error:
        if error.errno != errno.ENOENT:
            raise


def running_boots():
    stored = read_entry("running") or {}
    return dict((str(name), boot) for name, boot in stored.get("boots", {}).items())
