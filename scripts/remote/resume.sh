# shellcheck shell=bash
# Runs a member's steps as they were last activated, without waiting: it may need the others for a quorum.

main() {
  require_ours
  write_file "$RUN/attended" </dev/null
  systemctl restart --no-block k3s-bootstrap.service
}
