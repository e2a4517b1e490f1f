"""Who may use a job switch."""

import grp
import pwd
import re


def is_switched_on(switch, value):
    return value is not None and (
        str(value) != "" if switch["type"] == "string" else str(value).lower() in ("true", "t", "y", "1")
    )


def switch_problem(name, switch, user, value):
    if not re.match(r"[ -~]*\Z", str(value)):
        return "%s takes printable ASCII only" % name
    if switch["values"] and str(value) not in switch["values"]:
        return "%s is one of %s" % (name, ", ".join(switch["values"]))
    if switch["groups"] and not any(is_member(user, group) for group in switch["groups"]):
        return "%s is only for members of %s" % (name, ", ".join(switch["groups"]))
    return None


def is_member(user, name):
    try:
        group = grp.getgrnam(name)
        return user in group.gr_mem or pwd.getpwnam(user).pw_gid == group.gr_gid
    except KeyError:
        return False
