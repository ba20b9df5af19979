# shellcheck shell=bash
# Stops the service of a server that etcd no longer lists.

main() {
  require_ours
  systemctl stop k3s-bootstrap.service 2>/dev/null || true
  lock
  load_current_bundle
  disable_cluster
}
