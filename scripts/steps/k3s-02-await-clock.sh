#!/bin/bash
# Waits for time sync, during the first two minutes of a boot.
# Also runs at staging.
source "$BRAMBLE_LIB"

{ (($(uptime_seconds) < 120)) && ! clock_synced; } || exit 0

# It then goes on all the same, since a cluster must start offline too.
await "time sync" $((120 - $(uptime_seconds))) clock_synced || echo "No time server has answered. Going on with the clock at $(date -u +%FT%TZ)."
