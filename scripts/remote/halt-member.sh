# shellcheck shell=bash
# Stops a member of etcd, so that not even a boot starts it before its next activation. With SPARE=true, it does so only
# if etcd keeps its quorum.

main() {
  require_ours
  # Before the lock: since the boot, the steps may have been waiting for the host's earlier address.
  stop_units k3s-bootstrap.service
  lock
  load_current_bundle
  if [[ $SPARE == true ]]; then
    record_partition
    require_spare
  fi
  disable_units k3s-bootstrap.service
  disable_cluster
  # What a power cut lost of that would start the member again.
  sync -f /etc/systemd/system
}
