"""What a MoM takes in its config, and what it forgets only when it is restarted."""

import re

from ..errors import did_you_mean
from ..state import catalog
from ..state.versions import Version
from .config_file import MomConfig, meaning

REPEATABLE = ("$action", "$clienthost", "$enforce", "$restricted", "$usecp")
_ENFORCED = r"!?(cpuburst|cpuaverage|mem|complexmem)|(delta_(percent_over|cpufactor|weightup|weightdown)|average_(percent_over|cpufactor|trialperiod)) +[0-9.]+"
# For each form: its pattern, and that in words.
_FORMS = {
    "action": (
        r"(terminate|checkpoint|checkpoint_abort|restart|multinodebusy) +[0-9]+ +(!\S.*|requeue)",
        "like: checkpoint 60 !/path",
    ),
    "boolean": ("(?i)true|false|yes|no|on|off|0|1", "true or false"),
    "count": ("0*[1-9][0-9]{0,8}", "a whole number above 0"),
    "counts": ("[1-9][0-9]*( +[1-9][0-9]*){0,2}", "one to three whole numbers above 0"),
    "directory": (r"(/\S*|PBS_USER_HOME)( +shared)?", "an absolute path"),
    "enforce": (_ENFORCED, "like mem, !cpuburst or average_trialperiod 120"),
    "factor": (r"(?=.*[1-9])[0-9]*\.?[0-9]+", "a number above 0"),
    "host": (r"[\w.-]+", "a host's name"),
    "load": (r"[0-9]*\.?[0-9]+( +suspend)?", "a number"),
    "mask": ("0[xX][0-9a-fA-F]+|[0-9]+", "a number like 255 or 0xff"),
    "name": (r"\S{1,63}", "one word"),
    "text": (".+", "text"),
    "time": ("[0-9]+(:[0-9]+){0,2}", "a time"),
    "usecp": (r"\S+:\S+ +\S+", "like: *:/home /home"),
}
# A HUP adds these, and takes none away.
_ONLY_ADDED = ("$usecp", "$clienthost")
# A HUP changes these, but does not put their defaults back.
_NOT_RESET = (
    "$logevent",
    "$prologalarm",
    "$tmpdir",
    "$checkpoint_path",
    "$max_poll_downtime",
    "$alien_attach",
    "$alien_kill",
    "$nrun_factor",
)
_READ_AT_START = ("$port", "$momname")


def check_value(key: str, value: str, version: Version, held: MomConfig) -> None:
    """Raises ValueError. A key that no OpenPBS has may be a commercial PBS's own, if the file has it."""
    known = catalog.mom_keys(version)
    if key in known:
        pattern, words = _FORMS[known[key]]
        if not re.fullmatch(pattern, value):
            raise ValueError(f"{value!r} is not {words}")
    elif key in catalog.mom_keys(None):
        raise ValueError(f"the MoM of PBS {version} does not have this key, and would exit over it")
    elif f"${key}" in known and key not in held.settings:
        raise ValueError(f"did you mean ${key}?")
    elif key.startswith("$") and key not in held.settings:
        raise ValueError(f"the MoM has no such key, and would exit over it{did_you_mean(key, known)}")


def keys_it_lacks(config: MomConfig, version: Version) -> list[str]:
    return [key for key in config.settings if key in catalog.mom_keys(None) and key not in catalog.mom_keys(version)]


def needing_restart(old: MomConfig, new: MomConfig) -> list[str]:
    found = []
    for key in old.settings | new.settings:
        was, now = (meaning(config.settings.get(key, [])) for config in (old, new))
        is_left_over = (key in _ONLY_ADDED and now[: len(was)] != was) or (key in _NOT_RESET and was and not now)
        if is_left_over or (key in _READ_AT_START and was != now):
            found.append(key)
    return found


def new_values(old: MomConfig, new: MomConfig, form: str) -> list[tuple[str, str]]:
    """Each key of this form with a value that it did not have."""
    keys = [key for key, each in catalog.mom_keys(None).items() if each == form]
    return [
        (key, value) for key in keys for value in new.settings.get(key, []) if value not in old.settings.get(key, [])
    ]
