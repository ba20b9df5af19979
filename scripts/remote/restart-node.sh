# shellcheck shell=bash
# Restarts a server's service, if etcd can spare it, and waits until it is Ready.

main() {
  lock
  require_ours
  load_bundle "$ACTIVE"
  record_partition
  restart_node
}
