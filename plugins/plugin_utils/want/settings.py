"""The variables pbs_queues, pbs_server_attributes, pbs_sched_attributes and pbs_sched_config."""

import keyword
import re

from ..errors import blame, did_you_mean
from ..state import catalog, sched_config
from ..state.model import Values
from ..state.sched_config import SchedConfig, Setting
from ..state.values import check_text
from . import fields
from .declared import keys_of
from .model import Changes, Wanted

_ATTRIBUTE_TYPES = (*catalog.CUSTOM_TYPES, "time", "limit", "limits", "resources")
_SORT_WORDS = (
    "last_used_time",
    "sort_priority",
    "job_priority",
    "fair_share_perc",
    "fairshare_perc",
    "preempt_priority",
)
_FORMULA_WORDS = [
    "eligible_time",
    "queue_priority",
    "job_priority",
    "fair_share_perc",
    "fairshare_perc",
    "fairshare_tree_usage",
    "fairshare_factor",
    "accrue_type",
    "e",
    "pi",
]


def add_extra_attributes(wanted: Wanted, given: object) -> None:
    for kind, names in fields.mapping("pbs_extra_attributes", given, keys_of("extra_attributes")).items():
        for name, value_kind in fields.mapping(f"pbs_extra_attributes.{kind}", names).items():
            source = f"pbs_extra_attributes.{kind}.{name}"
            wanted.schema.add_attributes(
                kind, {fields.check_name(source, name, 254): fields.choice(source, value_kind, _ATTRIBUTE_TYPES)}
            )


def add_queues(wanted: Wanted, given: object) -> None:
    for name, value in fields.mapping("pbs_queues", given).items():
        source = f"pbs_queues.{name}"
        name, spec = fields.check_name(source, name, 15), fields.mapping(source, value)
        if fields.is_absent(source, spec):
            wanted.absent_queues.add(name)
            continue
        spec.pop("state", None)
        changes = wanted.queues.setdefault(name, {})
        changes |= fields.attribute_changes(wanted, "queue", source, spec, wanted.have.queues.get(name, {}))
        if "queue_type" not in wanted.queue(name):
            changes["queue_type"] = "Route" if changes.get("route_destinations") else "Execution"


def add_server(wanted: Wanted, server: object, sched: object) -> None:
    wanted.server |= fields.attribute_changes(wanted, "server", "pbs_server_attributes", server, wanted.have.server)
    wanted.sched |= fields.attribute_changes(wanted, "sched", "pbs_sched_attributes", sched, wanted.have.sched)
    for source, changes, have in (
        ("pbs_server_attributes", wanted.server, wanted.have.server),
        ("pbs_sched_attributes", wanted.sched, wanted.have.sched),
    ):
        check_formula(wanted, source, changes, have)


def check_formula(wanted: Wanted, source: str, changes: Changes, have: Values) -> None:
    formula = changes.get("job_sort_formula")
    if not formula or formula == have.get("job_sort_formula"):
        return
    with blame(f"{source}.job_sort_formula"):
        for word in re.findall(r"(?<![\w.])[A-Za-z_]\w*(?!\w|\s*\()", formula):
            if word not in _FORMULA_WORDS and not keyword.iskeyword(word):
                wanted.schema.resource(word)


def add_sched_config(wanted: Wanted, given: object) -> None:
    wanted.sched_config |= sched_config_keys(wanted, "pbs_sched_config", given, wanted.have.sched_config)


def sched_config_keys(wanted: Wanted, source: str, given: object, config: SchedConfig) -> dict[str, list[Setting]]:
    """What `config` has already is not judged."""
    found = {}
    for key, value in fields.mapping(source, given).items():
        with blame(f"{source}.{key}"):
            held = config.settings.get(key, [])
            settings = found[str(key)] = [] if value is None else _settings(wanted, key, value)
            if settings and sched_config.meaning(key, settings) != sched_config.meaning(key, held):
                _check_key(wanted, key)
            for setting in set(settings) - set(held):
                _check_value(wanted, key, setting.value)
    return found


def _check_key(wanted: Wanted, key: str) -> None:
    """A key that no OpenPBS reads may be a commercial PBS's own, if the file has it."""
    known = catalog.sched_config_keys(wanted.have.version)
    if key in known:
        return
    if key in catalog.all_known_sched_config_keys():
        successor = catalog.SCHED_ATTRIBUTE_FOR_KEY.get(key)
        raise ValueError(
            "this PBS no longer reads it" + (f"; set pbs_sched_attributes.{successor}" if successor else "")
        )
    if key not in wanted.have.sched_config.settings:
        raise ValueError(f"the scheduler has no such key{did_you_mean(key, known)}")


def _check_value(wanted: Wanted, key: str, text: str) -> None:
    """The scheduler would log a bad value and go on without it."""
    catalog.check_value("sched", key, text, wanted.have.version)
    if (pattern := sched_config.VALUES.get(key)) and not re.fullmatch(pattern[0], text):
        raise ValueError(f"{text!r} is not {pattern[1]}")
    if key.endswith("_sort_key") and text.split()[0] not in _SORT_WORDS:
        wanted.schema.resource(text.split()[0])


def _settings(wanted: Wanted, key: str, value: object) -> list[Setting]:
    if isinstance(value, dict):
        periods = fields.mapping(f"pbs_sched_config.{key}", value, ("all", "prime", "non_prime"))
        return [
            setting._replace(when=when) for when, each in periods.items() for setting in _settings(wanted, key, each)
        ]
    if key == "resources":
        names = [
            name.strip()
            for each in (value if isinstance(value, list) else [value])
            for name in _setting(each).value.split(",")
        ]
        in_file = wanted.have.sched_config.placed(wanted.have.version)
        return [Setting(", ".join(name if name in in_file else wanted.schema.resource(name).name for name in names))]
    if not isinstance(value, list):
        return [_setting(value)]
    if key in ("mom_resources", "resource_unset_infinite", "preempt_prio"):
        return [Setting(", ".join(_setting(each).value for each in value))]
    settings = [_setting(each) for each in value]
    if key not in sched_config.REPEATABLE and len({each.when for each in settings}) < len(settings):
        raise ValueError("this key takes one value, or one each for prime and non_prime")
    return settings


def _setting(value: object) -> Setting:
    if not isinstance(value, str | int | float):
        raise ValueError("text, a number or a boolean is expected")
    text = check_text(str(value).lower() if isinstance(value, bool) else str(value).replace("\t", " "))
    if "#" in text and text[0] not in "'\"":
        raise ValueError(f"{text!r} would be cut at the #; put the value in double quotes")
    if text[0] in "'\"" and not re.fullmatch(r"""("[^"]*"|'[^']*')( +(all|prime|non_prime))?""", text, re.I):
        raise ValueError(f"sched_config cannot hold {text!r} as one value")
    setting = Setting.parse(text)
    if '"' in setting.value or not setting.value:
        raise ValueError(f"sched_config cannot hold {text!r} as one value")
    return setting
