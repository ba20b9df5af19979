# shellcheck shell=bash
# Stops the node for good and marks it as released, which alone lets it be cleaned.

main() {
  is_ours || return 0
  # Before the lock, which a run that waits for a dead cluster would hold.
  systemctl stop 'k3s-bootstrap*' 2>/dev/null || true
  lock
  write_file "$STATE/released" </dev/null
  systemctl disable --no-reload --quiet k3s-bootstrap.service 2>/dev/null || true
  disable_cluster
}
