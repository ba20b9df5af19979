# shellcheck shell=bash
# Waits for the boot's own run of the steps, which ends when the node is Ready.

main() {
  require_ours
  load_bundle "$ACTIVE"
  record_reboot
  mkdir -p "$RUN"
  doing "starting up after the reboot"
  follow_runner systemctl start k3s-bootstrap.service
}
