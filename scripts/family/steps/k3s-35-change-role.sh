#!/bin/bash
# Stops the service of the role that the node does not have, or no longer has. Its containers and volumes stay.
source "$BRAMBLE_LIB"

has_unit "$(other_unit)" || exit 0

[[ $(cluster_data) != etcd || $ROLE == server ]] || fail "This node is still a member of etcd." "Run \`pulumi up\`."
if systemctl is-active --quiet "$(other_unit)"; then doing "stopping $(other_unit), since the node's role is now $ROLE"; fi
disable_units "$(other_unit)"
[[ $ROLE == agent ]] || exit 0
disable_units k3s-manifests.path

# A k3s server that was started on an agent has made a cluster of its own, and replaced the agent's certificates.
if is_installed_by_bramble && [[ $(cluster_data) == sqlite ]]; then
  stop_units "$AGENT_UNIT"
  remove_agent_credentials
  aside=$DATA_DIR/server-set-aside-$(date -u +%Y%m%dT%H%M%SZ)
  mv "$DATA_DIR/server" "$aside"
  echo "The data of the $PROGRAM server that ran on this agent is now in $aside."
fi
