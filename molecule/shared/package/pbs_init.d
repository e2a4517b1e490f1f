#!/bin/sh
### BEGIN INIT INFO
# Provides: pbs
# Required-Start:
# Required-Stop:
# Default-Start: 3 5
# Default-Stop: 0 1 2 6
### END INIT INFO
PBS_CONF_FILE=/etc/pbs.conf
export PBS_CONF_FILE
. $PBS_CONF_FILE
cd "$PBS_HOME" || exit
for row in "$PBS_START_SERVER server server_priv" "$PBS_START_COMM comm server_priv" "$PBS_START_SCHED sched sched_priv" "$PBS_START_MOM mom mom_priv"; do
    echo "$row" | while read -r wanted name folder; do
        pid=$(cat "$folder/$name.lock" 2>/dev/null)
        if grep -qs "pbs_$name" "/proc/${pid:-0}/cmdline"; then
            [ "$1" = start ] || kill "$pid"
        elif [ "$1" = start ] && [ "$wanted" = 1 ]; then
            "$PBS_EXEC/sbin/pbs_$name" </dev/null >/dev/null 2>&1 &
        fi
    done
done
[ "$1" = start ] || exit 0
"$PBS_EXEC/bin/qstat" --version > pbs_version
[ ! -f "$PBS_EXEC/lib/init.d/limits.post_services" ] || . "$PBS_EXEC/lib/init.d/limits.post_services"
