"""Takes a run's changes out of a sched_config, key by key."""

from ..plan.model import content_of_text
from ..state.sched_config import SchedConfig, lines_of, meaning, settings_of
from ..state.versions import Version
from ..want.model import Wanted
from .policies import PolicyReversal
from .record import Trail


def want_back(wanted: Wanted, sched: str, trail: Trail, policies: PolicyReversal) -> list[str]:
    """Returns the keys that someone has changed since."""
    now = wanted.have.sched_configs[sched]
    before, after = (SchedConfig(content_of_text(text)) for text in (trail.before, trail.afters[-1]))
    edited, left = _with_placed_back(now, before, after, wanted.have.version), []
    for key in before.settings | after.settings:
        was, ours, held = (config.settings.get(key, []) for config in (before, after, now))
        if key == "resources" or meaning(key, was) in (meaning(key, ours), meaning(key, held)):
            continue
        if meaning(key, held) != meaning(key, ours):
            left.append(key)
            continue
        edited = edited.with_settings(key, was)
        own = policies.sites_trail("sched_config", "", key, Trail(lines_of(was), [lines_of(ours)]))
        if own and sched == "default":
            wanted.sched_config[key] = settings_of(own.before)
    # A file that no one has touched since gets its old bytes back.
    wanted.sched_files[sched] = before.data if now.data == after.data else edited.data
    return left


def _with_placed_back(now: SchedConfig, before: SchedConfig, after: SchedConfig, version: Version) -> SchedConfig:
    was, ours, held = (config.placed(version) for config in (before, after, now))
    return now.with_placed([name for name in was if name not in ours + held], set(ours) - set(was))
