# shellcheck shell=bash
# Starts a stopped member as it was last activated, without waiting: it may need the others for a quorum.

main() {
  lock
  require_ours
  load_bundle "$ACTIVE"
  install_files
  systemctl daemon-reload
  resume_cluster
}
