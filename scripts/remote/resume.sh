# shellcheck shell=bash
# Runs a member's steps as they were last activated, without waiting: it may need the others for a quorum.

main() {
  require_ours
  systemctl restart --no-block k3s-bootstrap.service
}
