"""Plans each scheduler's files. The resources line and the dynamic resources go to every scheduler's sched_config."""

from ..errors import PbsError
from ..host_files import changed_lines
from ..state.model import PRIV_FILES, SCHED_CONFIG, SCRIPTS
from ..state.sched_config import SchedConfig, Setting, meaning
from ..want.model import Wanted
from .model import FileWrite, Plan, SchedulerStep, text_of_content
from .schedulers import directories_of

_DYNAMIC = "server_dyn_res"


def plan_files(plan: Plan, wanted: Wanted) -> None:
    have = wanted.have
    if "default" not in have.sched_configs and (wanted.sched_config or wanted.priv_files):
        raise PbsError("pbs_sched_config: the snapshot has no sched_priv/sched_config to compare with")
    for name in dict.fromkeys([*wanted.sched_names(), *have.scheds]):
        steps, is_new = len(plan.steps), name != "default" and name not in have.scheds
        if name not in have.sched_configs and not is_new:
            if name in have.scheds and (any(wanted.placed.values()) or name in wanted.other_sched_configs):
                plan.notes.append(
                    f"The sched_config of scheduler {name} is not on this host, so its files were not checked"
                )
            continue
        if is_new:
            plan.add("", SchedulerStep("prepare", name, directories_of(wanted, name)))
        files = _files_of(wanted, name, is_new)
        # A script comes before the line that names it.
        for file in sorted(files, key=lambda file: (files[file] is None, file == SCHED_CONFIG)):
            _plan_file(plan, wanted, name, file, files[file])
        if len(plan.steps) == steps and name in have.unsignalled:
            plan.add(f"~ {_title(name, SCHED_CONFIG)}: HUP the scheduler, which an interrupted run did not")
        if not is_new and (len(plan.steps) > steps or name in have.unsignalled):
            plan.add("", SchedulerStep("hup", name, directories_of(wanted, name)))


def _files_of(wanted: Wanted, name: str, is_new: bool) -> dict[str, bytes | None]:
    """A new scheduler starts from the files of the default one."""
    held = wanted.have.priv_files
    own = {file: held[name, file] for file in PRIV_FILES if (name, file) in held}
    start = {file: held["default", file] for file in PRIV_FILES if is_new and ("default", file) in held} | own
    config = SchedConfig(wanted.sched_files.get(name, start.get(SCHED_CONFIG, b"")))
    keys = wanted.sched_config if name == "default" else wanted.other_sched_configs.get(name, {})
    named = {file: data for (sched, file), data in wanted.priv_files.items() if sched == name}
    return {**start, SCHED_CONFIG: _edited(wanted, config, keys).data, **named}


def _title(sched: str, file: str) -> str:
    return file if sched == "default" else f"{file} of {sched}"


def _plan_file(plan: Plan, wanted: Wanted, sched: str, file: str, new: bytes | None) -> None:
    old, title = wanted.have.priv_files.get((sched, file)), _title(sched, file)
    if new == old or (old is None and not new):
        return
    is_script, is_new = file.startswith(SCRIPTS), sched not in ("default", *wanted.have.scheds)
    if new is None:
        plan.diff.append(f"- {title}")
    elif is_script:
        # It may hold a licence server's secrets.
        plan.diff.append(f"{'+' if old is None else '~'} {title}")
    elif not is_new or old is not None:
        plan.diff += changed_lines(title, old, new)
    elif new != (copied := wanted.have.priv_files.get(("default", file))):
        plan.diff += changed_lines(title, copied, new)
    path = f"{directories_of(wanted, sched)[0]}/{file}"
    plan.add("", FileWrite(path, old, new, "" if is_new else sched, "750" if is_script else ""))
    before, after = (None if data is None else text_of_content(data) for data in (old, new))
    if file == SCHED_CONFIG and not is_new:
        plan.record("sched_config", [sched], {"file": before}, {"file": after})
    else:
        plan.record("file", [sched], {file: before}, {file: after})


def _edited(wanted: Wanted, config: SchedConfig, keys: dict[str, list[Setting]]) -> SchedConfig:
    version = wanted.have.version
    required = [name for name, placed in wanted.placed.items() if placed]
    unwanted = {name for name, placed in wanted.placed.items() if not placed}
    if wanted.dynamic_resources:
        held = config.settings.get(_DYNAMIC, [])
        lines = _dynamic_lines(wanted, keys.get(_DYNAMIC, held))
        # Their order means nothing.
        is_same = {each.value for each in lines} == {each.value for each in held}
        keys = keys | {_DYNAMIC: held if is_same else lines}
    for key, settings in keys.items():
        if key == "resources" and settings:
            named = settings[0].value.split(", ")
            required += [name for name in named if name not in unwanted]
            unwanted |= set(config.placed(version)) - set(required)
        elif meaning(key, settings) != meaning(key, config.settings.get(key, [])):
            config = config.with_settings(key, settings)
    placed = config.placed(version)
    return config.with_placed([name for name in dict.fromkeys(required) if name not in placed], unwanted)


def _dynamic_lines(wanted: Wanted, held: list[Setting]) -> list[Setting]:
    """The lines of other resources stay, in their order."""
    lines: dict[str, Setting | None] = {each.value.partition(" ")[0]: each for each in held}
    lines |= {name: Setting(f"{name} !{path}") if path else None for name, path in wanted.dynamic_resources.items()}
    return [each for each in lines.values() if each]
