# shellcheck shell=bash
# Readies a stopped member for a reset of etcd, by keeping a copy of its database as a snapshot.

copy_database() {
  local file
  require_stopped_database
  file=$(snapshot_folder)/before-move-$(date -u +%Y%m%dT%H%M%SZ)-$NODE_NAME-database
  copy_as_snapshot "$file"
  fact file "$file"
}

main() {
  lock
  require_ours
  load_current_bundle
  with_node_data rw copy_database
  # The earlier bundles have the earlier addresses, so no roll-back may go to them.
  rm -f "$STATE/applied" "$PREVIOUS"
}
