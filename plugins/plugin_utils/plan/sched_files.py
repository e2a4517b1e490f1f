"""Plans sched_config: the keys go to the default scheduler's file, the resources line to every scheduler's."""

import difflib

from ..errors import PbsError
from ..state.sched_config import SchedConfig, Setting, meaning
from ..want.model import Wanted
from .model import FileWrite, Plan, text_of_content


def plan_files(plan: Plan, wanted: Wanted) -> None:
    have = wanted.have
    if "default" not in have.sched_configs and wanted.sched_config:
        raise PbsError("pbs_sched_config: the snapshot has no sched_priv/sched_config to compare with")
    if any(wanted.placed.values()):
        for name in have.scheds.keys() - have.sched_configs.keys():
            plan.notes.append(
                f"The sched_config of scheduler {name} is not on this host, so its resources line was not checked"
            )
    for name, old in have.sched_configs.items():
        new = _edited(
            wanted,
            SchedConfig(wanted.sched_files.get(name, old.data)),
            wanted.sched_config if name == "default" else {},
        )
        title = "sched_config" if name == "default" else f"sched_config of {name}"
        path = have.scheds.get(name, {}).get("sched_priv", "sched_priv") + "/sched_config"
        if new.data != old.data:
            was, now = (config.data.decode(errors="replace").splitlines() for config in (old, new))
            lines = difflib.ndiff(was, now)
            plan.diff += [f"{line[0]} {title}: {line[2:]}" for line in lines if line[0] in "+-"] or [
                f"~ {title}: line ends"
            ]
            plan.add("", FileWrite(path, old.data, new.data, name))
            plan.record(
                "sched_config", [name], {"file": text_of_content(old.data)}, {"file": text_of_content(new.data)}
            )
        elif name in have.unsignalled:
            plan.add(
                f"~ {title}: HUP the scheduler, which an interrupted run did not",
                FileWrite(path, old.data, old.data, name),
            )


def _edited(wanted: Wanted, config: SchedConfig, keys: dict[str, list[Setting]]) -> SchedConfig:
    version = wanted.have.version
    required = [name for name, placed in wanted.placed.items() if placed]
    unwanted = {name for name, placed in wanted.placed.items() if not placed}
    for key, settings in keys.items():
        if key == "resources" and settings:
            named = settings[0].value.split(", ")
            required += [name for name in named if name not in unwanted]
            unwanted |= set(config.placed(version)) - set(required)
        elif meaning(key, settings) != meaning(key, config.settings.get(key, [])):
            config = config.with_settings(key, settings)
    placed = config.placed(version)
    return config.with_placed([name for name in dict.fromkeys(required) if name not in placed], unwanted)
