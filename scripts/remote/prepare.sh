# shellcheck shell=bash
# Runs the staged bundle's preparing steps.

main() {
  lock
  require_ours
  unlock
  follow_runner systemd-run --quiet --wait --collect --unit="k3s-bootstrap-prepare-$$" \
    /bin/bash "$STAGED/runner.sh" prepare
  flag rebootWanted test -e "$RUN/reboot-wanted"
}
