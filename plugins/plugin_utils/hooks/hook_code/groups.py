"""Who is in a group, on the host where a hook runs."""

import grp
import pwd


def is_in_group(user, name):
    try:
        group = grp.getgrnam(name)
        return user in group.gr_mem or pwd.getpwnam(user).pw_gid == group.gr_gid
    except KeyError:
        return False
