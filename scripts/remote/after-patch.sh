# shellcheck shell=bash
# Records the patch, once the node's steps have shown that it is healthy. After a reboot they have just done so.

main() {
  require_ours
  load_bundle "$ACTIVE"
  if [[ $REBOOTED != true ]]; then
    doing "checking that the node is healthy"
    touch "$RUN/attended"
    follow_runner systemctl restart k3s-bootstrap.service
  fi
  record_patch
  rm -f "$PATCHING"
  sync "$STATE"
}
