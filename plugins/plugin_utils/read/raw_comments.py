"""Before PBS 20, `qmgr print` does not quote a comment, so nothing shows where one of several lines ends.

There each comment is also printed by itself, and then quoted in the listing as later versions do.
"""

import re

from ..shell import TIMED_OUT
from ..state.versions import shell_pattern_lacking
from . import layout
from .listings import NEWLINE

_ALONE = layout.LIVE + "comment/"
# `print_all KIND FILE` emits `qmgr print KIND`, and then each comment in it by itself.
FUNCTIONS = (
    'replayed() { [ $2 = 0 ] || exec >&2; printf "%s\\n" "$1"; return $2; }; '
    'print_all() { printed=$(limited "$PBS_EXEC"/bin/qmgr -c "print $1" 2>&1); emit "$2" replayed "$printed" $?; '
    'case $printed in *" comment = "*) ;; *) return;; esac; '
    f'case $("$PBS_EXEC"/bin/qmgr --version) in {shell_pattern_lacking("quotes_comments")}) ;; *) return;; esac; '
    """printf '%s\\n' "$printed" | sed -rn 's/^set sched comment = /set sched default comment = /; """
    """s/^set (server|(queue|sched) [A-Za-z0-9_-]+) comment = .*/\\1/p' | sort -u | while read -r target; do """
    f'emit "{_ALONE}$target" alone "$target"; done; }}; '
    # A comment's own lines can name an object that does not exist.
    f'alone() {{ limited "$PBS_EXEC"/bin/qmgr -c "print $1 comment" 2>/dev/null || [ $? != {TIMED_OUT} ]; }}'
)


def quote(files: dict[str, bytes]) -> None:
    printed_alone = [files.pop(path) for path in list(files) if path.startswith(_ALONE)]
    found = (re.search(rb"^(set [^=\n]* comment = )(.*)\n\Z", data, re.M | re.S) for data in printed_alone)
    # The longest first, since one comment can hold another.
    for statement in sorted(filter(None, found), key=lambda each: -len(each[0])):
        quoted = b'%s"%s"\n' % (statement[1], statement[2].replace(b"\n", NEWLINE.encode()))
        for path in files.keys() & {layout.PRINTED, layout.PRINTED_SCHEDS}:
            files[path] = files[path].replace(b"\n" + statement[0], b"\n" + quoted)
