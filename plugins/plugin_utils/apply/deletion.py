"""Deletes a resource without losing what PBS then takes out of its database.

From OpenPBS 22 that is every limit such as max_run; before, every vnode's offline state and comment. They still show, and
are gone after the next restart. A request that changes nothing saves them again, and cannot undo another admin's edit.
"""

import shlex

from ..plan.model import ResourceDeletion
from ..state.catalog import ENTITY_LIMITS
from .script import Task

_NAMES = r"\|".join(sorted(ENTITY_LIMITS))
_LIMIT_LINE = rf"^\(set \(server\|queue [[:alnum:]_.-]*\) \({_NAMES}\)\(\.[[:alnum:]_-]*\)\?\) = .*"
# The marker holds the limits as they were, for the next run if this host or the server fails just then.
_SCRIPT = f"""trap '' HUP INT TERM PIPE
command=$1 seconds=$2 marker=$3 resource=$4 spare_key=$5 status=0
qmgr() {{ timeout "$seconds" "$command" "$@"; }}
if [ -n "$resource" ]; then
    {{ echo "$resource"; qmgr -c 'print server'; }} > "$marker.new" && mv -f "$marker.new" "$marker" || exit
    qmgr -c "delete resource $resource"
    status=$?
fi
printed=$(qmgr -c 'print server') || exit
{{ printf '%s\\n' "$printed" | sed -n 's/{_LIMIT_LINE}/\\1 -= "[u:hpcops_nobody]"/p'; echo 'list server'; }} | qmgr >/dev/null || exit
[ -z "$spare_key" ] || qmgr -c "unset node @default $spare_key" || exit
rm -f "$marker"
exit $status
"""


def task(step: ResourceDeletion, seconds: float) -> Task:
    """It runs in a session of its own, so that it ends its work even if the run is interrupted."""
    limit = f"$((limit + {int(4 * seconds)}))"
    arguments = f'"$PBS_EXEC"/bin/qmgr {limit} "$work/deletion" {shlex.join([step.name, step.spare_key])}'
    return Task([f"emit qmgr $(command -v setsid) /bin/sh -c {shlex.quote(_SCRIPT)} sh {arguments} || exit"], seconds)
