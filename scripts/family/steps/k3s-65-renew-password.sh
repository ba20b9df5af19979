#!/bin/bash
# After a restore, has the cluster forget the password of the earlier host that had this node's name.
source "$BRAMBLE_LIB"

[[ -e $STATE/stale-password && $(cluster_data) == etcd ]] || exit 0

await_k3s "the restored API" has_api
# The cluster would refuse this host for it.
forget_password "$NODE_NAME"
rm "$STATE/stale-password"
