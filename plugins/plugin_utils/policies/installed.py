"""The policies as the submission hook of a complex applies them."""

from collections.abc import Callable
from typing import Any

from ..hooks.names import SUBMISSION_HOOK
from ..hooks.render import installed_settings
from ..request.routing import Router
from ..scheduler_view import definitions
from ..state.model import State, Values, table
from ..want.model import Wanted
from .fabrics.hook_settings import picture
from .hook_code.all_rules import RulesInForce


def rules_of(settings: dict[str, Any], have: State, attributes_of: Callable[[str], Values]) -> RulesInForce:
    reserved = {name.partition(".")[0]: values for name, values in have.reservations.items()}

    def reservation_of(queue: str) -> tuple[str, Values] | None:
        found = reserved.get(queue)
        return (found.get("resv_nodes", ""), table(found, "Resource_List")) if found else None

    return RulesInForce(settings, Router(attributes_of), reservation_of)


def installed_rules(have: State) -> RulesInForce:
    """A snapshot of version 0.1 has a hook with fewer settings. The rest are then taken from the complex."""
    hook = have.hooks.get(SUBMISSION_HOOK)
    settings = installed_settings(have, SUBMISSION_HOOK) if hook and hook.enabled else {}
    settings.setdefault("resources", definitions(have.resources.values()))
    if (fabrics := settings.get("fabrics")) and "hosts" not in fabrics:
        fabrics |= picture(Wanted(have), [fabric["name"] for fabric in fabrics["fabrics"]], set())
    return rules_of(settings, have, have.attributes_of)
