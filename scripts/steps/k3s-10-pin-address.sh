#!/bin/bash
# Settles the address and the interface that the node has in the cluster.
# Also runs at staging.
source "$BRAMBLE_LIB"

held() { global_addresses | cut -d' ' -f2 | paste -sd' '; }

before=$(own_address)
data=none
[[ -z $before ]] || data=$(cluster_data)
address=${ORDERED_ADDRESS:-}

# Only an operator moves a member of etcd. A data disk that is still spinning up may hold one.
if ! is_staging && [[ $ROLE != agent && $data == @(etcd|server|unknown) ]] &&
  { unattended || [[ $address == "$before" ]]; }; then
  address=$before
  only_waiting
  await "the address $address" 60 interface_of "$address" >/dev/null ||
    fail "No interface has $address, by which etcd knows this server. The host has: $(held)" \
      "Give it that address back, or correct nodes.$NODE_NAME.host and run \`pulumi up\`."
fi

await "an address" 60 node_address >/dev/null ||
  fail "No interface has ${DECLARED_ADDRESS:-an IPv4 address}. The host has: $(held)" \
    "Give the host that address, or correct nodes.$NODE_NAME.address."
interface_of "$address" >/dev/null || address=$(node_address)
interface=$(interface_of "$address")

second=
if [[ -n ${SECOND_FAMILY:-} ]]; then
  second=$(await "an IPv$SECOND_FAMILY address" 60 second_address "$interface") ||
    fail "$interface has no lasting global IPv$SECOND_FAMILY address, which dual stack needs." \
      "Give it one, and run \`pulumi up\` again."
fi

# The saved address of a node that has joined is the one by which the cluster knows it, so staging leaves it alone.
if is_staging && [[ $data != none ]]; then exit 0; fi
write_lines "$STATE/address" 600 "NODE_IP=$address" "NODE_INTERFACE=$interface" "SECOND_IP=$second"
