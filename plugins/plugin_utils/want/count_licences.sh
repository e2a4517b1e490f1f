#!/bin/sh
# Written by hpcops.pbs. The script of the same name without .count prints how many licences are free.
# A job takes its licence some time after it starts, so PBS also subtracts what its running jobs asked for.
# So that none is subtracted twice, this adds them first, up to the most that have ever been free.
script=${0%.count}
name=${script##*/}
memory=${script%/*}/.$name.most
PBS_CONF_FILE=@CONF@
export PBS_CONF_FILE
. "$PBS_CONF_FILE"

# The first line if it is a number, or else 0.
number() { sed -n '1s/^[[:space:]]*0*\([0-9]\{1,9\}\)[[:space:]]*$/\1/p' | grep . || echo 0; }

free=$("$script" | number)
held=$("$PBS_EXEC/bin/qmgr" -c "list server resources_assigned" | sed -n "s/^ *resources_assigned\.$name = //p" | number)
most=$(cat "$memory" 2>/dev/null | number)
if [ "$free" -gt "$most" ]; then
    most=$free
    echo "$most" > "$memory"
fi
echo $((free + held < most ? free + held : most))
