#!/bin/bash
# A restored cluster remembers the password of the host that had this node's name, and would refuse this one.
source "$BRAMBLE_LIB"

[[ -e $STATE/stale-password && $(cluster_data) == etcd ]] || exit 0
wait_for "$READY_SECONDS" api_ready || fail "The restored API did not come up." "See \`journalctl -u k3s\`."
forget_password "$NODE_NAME"
rm "$STATE/stale-password"
