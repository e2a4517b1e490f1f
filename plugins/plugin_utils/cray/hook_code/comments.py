"""The comments of a vnode that is offline because its provisioning failed."""

import re

# PBS writes these itself.
FAILED_BY_PBS = (
    "Vnode offlined since it failed provisioning",
    "Vnode offlined since server went down during provisioning",
)
FAILED_WITH_CAUSE = FAILED_BY_PBS[0] + ": "


def failure_comment(cause):
    # type: (str) -> str
    """Both qmgr and a hook can carry it."""
    return FAILED_WITH_CAUSE + " ".join(re.sub(r"""[^ -~]|["',\\]""", " ", str(cause)).split())[:300].strip()
