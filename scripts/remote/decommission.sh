# shellcheck shell=bash
# Stops the node for good and marks it as decommissioned. Only such a node is ever uninstalled.

# Prints why the host cannot be uninstalled, if so.
mark_decommissioned() {
  local fault
  fault=$(unwritable_folder)
  [[ -z $fault ]] || { echo "$fault" && return 1; }
  # The downloads go first, which makes room on a full card.
  rm -rf "$STATE/releases" && write_file "$DECOMMISSIONED" </dev/null
}

# All that can be done on a card that takes no writes. It lasts until the next boot.
stop_node() {
  stop_units 'bramble-*'
  [[ -e $ACTIVE ]] || return 0
  stop_units "$(cluster_unit)"
  # These fail if it is the system's card that is worn, and the operator is told to power the host off in any case.
  disable_units k3s-bootstrap.service || true
  disable_cluster || true
}

main() {
  local fault
  is_ours || fail "The host at this address is not node $NODE_NAME any more, and was left as it is." \
    "Check whether the hosts have new addresses, and run the command again."
  # Before the lock, which a run that waits for a dead cluster would hold.
  stop_units 'k3s-bootstrap*'
  lock
  if [[ -e $ACTIVE ]]; then load_bundle "$ACTIVE"; fi
  if fault=$(mark_decommissioned 2>&1); then
    disable_units k3s-bootstrap.service
    disable_cluster
    fact unwritable ''
  else
    stop_node
    fact unwritable "${fault:-a write failed}"
  fi
}
