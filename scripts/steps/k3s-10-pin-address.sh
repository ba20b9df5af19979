#!/bin/bash
# Settles the address and the interface that the node has in the cluster.
source "$BRAMBLE_LIB"

wait_for 60 node_address >/dev/null ||
  fail "No interface has ${DECLARED_ADDRESS:-an IPv4 address}. The host has: $(global_addresses | cut -d' ' -f2 | paste -sd' ')" \
    "Give the host that address, or correct nodes.$NODE_NAME.address."
address=${ORDERED_ADDRESS:-}
interface_of "$address" >/dev/null || address=$(node_address)
printf '%s\n' "NODE_IP=$address" "NODE_INTERFACE=$(interface_of "$address")" | write_file "$STATE/address"
