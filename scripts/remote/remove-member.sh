# shellcheck shell=bash
# Run on a server that stays: takes the member of node $LEAVING out of etcd.

main() {
  require_ours
  load_bundle "$ACTIVE"
  remove_member "$LEAVING"
}
