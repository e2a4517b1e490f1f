"""Stand-ins for PBS's daemons: processes with the right names and lock files, which end when their lock is removed."""

from .store import Store

# With a directory as its argument, or none, the scheduler stays in the foreground.
_SCHEDULER = """#!/bin/sh
if [ "$1" = -I ]; then
    cd "{root}/pbs_home/sched_priv_$2" && [ -d "../sched_logs_$2" ] || exit 1
    "$0" "$PWD" &
    exit
fi
cd "${{1:-{root}/pbs_home/sched_priv}}" || exit 1
trap 'echo "$PWD" >> {root}/sched_hups.log' HUP
echo $$ > sched.lock
while [ -f sched.lock ]; do sleep 1 & wait $!; done
"""
# Like a real one, it exits over a $tmpdir in which anyone can delete files.
_MOM = """#!/bin/sh
[ "$1" = --stay ] || {{ "$0" --stay </dev/null >/dev/null 2>&1 & exit; }}
. "${{PBS_CONF_FILE:-{root}/pbs.conf}}"
cd "$PBS_HOME/mom_priv" || exit 1
read_config() {{
    for directory in $(sed -n 's/^$tmpdir //p' config); do
        [ "$(stat -c %a "$directory")" != 777 ] || {{ echo "pbs_mom;$directory is not secure" >> "../mom_logs/$(date +%Y%m%d)"; exit 1; }}
    done
}}
read_config
trap 'echo "$PWD" >> {root}/mom_hups.log; read_config; {root}/bin/sandbox hup' HUP
echo $$ > mom.lock
while [ -f mom.lock ]; do sleep 1 & wait $!; done
"""


def scripts(store: Store) -> dict[str, str]:
    return {"pbs_sched": _SCHEDULER.format(root=store.root), "pbs_mom": _MOM.format(root=store.root)}


def getent(store: Store, args: list[str]) -> int:
    """The sandbox has no name service, so every host is known but the one of this fault."""
    return 2 if store.load("faults").get("unknown_host", {}).get("kind") in args[1:] else 0
