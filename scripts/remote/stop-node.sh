# shellcheck shell=bash
# Stops the service of a node that the cluster has no place for, until its next activation.

main() {
  require_ours
  systemctl stop k3s-bootstrap.service 2>/dev/null || true
  lock
  load_current_bundle
  disable_cluster
}
