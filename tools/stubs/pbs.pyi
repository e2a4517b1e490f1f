"""The part of PBS's `pbs` module that the hooks use."""

from typing import Any

QUEUEJOB: int
RESVSUB: int
MODIFYJOB: int
MOVEJOB: int
RUNJOB: int
PERIODIC: int
EXECJOB_BEGIN: int
EXECHOST_PERIODIC: int
JOB_STATE_HELD: int
JOB_STATE_QUEUED: int
JOB_STATE_WAITING: int
LOG_DEBUG: int
LOG_WARNING: int
LOG_ERROR: int
MGR_CMD_DELETE: int
MGR_OBJ_HOOK: int
MGR_OBJ_HOST: int
MGR_OBJ_NODE: int
MGR_OBJ_QUEUE: int
ND_DEFAULT_EXCL: int
ND_DEFAULT_EXCLHOST: int
ND_DOWN: int
ND_FORCE_EXCL: int
ND_FORCE_EXCLHOST: int
ND_FREE: int
ND_OFFLINE: int
ND_PROV: int
ND_STALE: int
ND_STATE_UNKNOWN: int
ND_WAIT_PROV: int

def event() -> Any: ...
def server() -> Any: ...
def vnode(name: str) -> Any: ...
def size(text: str) -> Any: ...
def logmsg(level: int, message: str) -> None: ...
def get_local_nodename() -> str: ...
def get_pbs_conf() -> dict[str, str]: ...
