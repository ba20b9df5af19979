#!/bin/bash
# Gives time sync the first two minutes of a boot. Then it goes on, since a cluster must start offline too.
source "$BRAMBLE_LIB"

left=$((120 - $(uptime_seconds)))
((left > 0)) || exit 0
wait_for "$left" clock_synced || echo "No time server has answered. Going on with the clock at $(date -u +%FT%TZ)."
