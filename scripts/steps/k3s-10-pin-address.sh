#!/bin/bash
# Settles the address and the interface that the node has in the cluster.
source "$BRAMBLE_LIB"

wait_for 60 node_address >/dev/null ||
  fail "No interface has ${DECLARED_ADDRESS:-an IPv4 address}. The host has: $(global_addresses | cut -d' ' -f2 | paste -sd' ')" \
    "Give the host that address, or correct nodes.$NODE_NAME.address."
address=${ORDERED_ADDRESS:-}
interface_of "$address" >/dev/null || address=$(node_address)
interface=$(interface_of "$address")

second=
if [[ -n ${SECOND_FAMILY:-} ]]; then
  second=$(wait_for 60 second_address "$interface") ||
    fail "$interface has no lasting global IPv$SECOND_FAMILY address, which dual stack needs." \
      "Give it one, and run \`pulumi up\` again."
fi
printf '%s\n' "NODE_IP=$address" "NODE_INTERFACE=$interface" "SECOND_IP=$second" | write_file "$STATE/address"
