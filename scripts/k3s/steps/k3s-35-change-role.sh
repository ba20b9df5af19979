#!/bin/bash
# Stops the service of the role that the node had before. Its containers and volumes stay.
source "$BRAMBLE_LIB"

old=(k3s-agent.service)
[[ $ROLE == server ]] || old=(k3s.service k3s-manifests.path)
[[ -e /etc/systemd/system/${old[0]} ]] || exit 0

[[ $(cluster_data) != etcd || $ROLE == server ]] || fail "This node is still a member of etcd." "Run \`pulumi up\`."
for unit in "${old[@]}"; do systemctl disable --now --quiet "$unit" 2>/dev/null || true; done
