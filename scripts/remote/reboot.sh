# shellcheck shell=bash

main() {
  lock
  require_ours
  systemctl --no-block reboot
}
