# shellcheck shell=bash
# Has systemd run one PHASE of bin/patch.sh, and follows it. Each phase is safe to repeat. After a lost connection, the
# lock makes the next visit wait for the phase that is still under way.

# It watches the process, and not the unit, because an upgrade may restart systemd or its bus.
run_phase() {
  local unit=bramble-patch-$$.service process
  systemd-run --quiet --collect --unit="$unit" --property SyslogIdentifier=k3s-bootstrap \
    /bin/bash "$ACTIVE/bin/patch.sh" "$PHASE"
  process=$(systemctl show -p MainPID --value "$unit")
  while [[ -d /proc/${process:-0} ]]; do sleep 0.3 || true; done
  [[ -e $PATCH_RESULT ]]
}

main() {
  local reason kept
  lock
  require_ours
  load_bundle "$ACTIVE"
  rm -f "$PATCH_RESULT"
  unlock
  follow_runner run_phase
  kept=$(setting "$PATCH_RESULT" KEPT_BACK)
  [[ -z $kept ]] || note "warning: these were not upgraded, because that would remove other packages: $kept. See \`sudo apt full-upgrade\` on the host."
  reason=$(setting "$PATCH_RESULT" REASON)
  if [[ -z $reason ]] && reboot_is_due; then reason="\`reboot\` asks for it"; fi
  fact reasonToReboot "$reason"
}
