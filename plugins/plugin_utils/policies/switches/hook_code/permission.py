"""Who may use a job switch."""

import re

from ....hooks.hook_code.groups import is_in_group
from ....request.text import is_true


def is_switched_on(switch, value):
    return value is not None and (str(value) != "" if switch["type"] == "string" else is_true(value))


def switch_problem(name, switch, user, value):
    if not re.match(r"[ -~]*\Z", str(value)):
        return "%s takes printable ASCII only" % name
    if switch["values"] and str(value) not in switch["values"]:
        return "%s is one of %s" % (name, ", ".join(switch["values"]))
    if switch["groups"] and not any(is_in_group(user, group) for group in switch["groups"]):
        return "%s is only for members of %s" % (name, ", ".join(switch["groups"]))
    return None
