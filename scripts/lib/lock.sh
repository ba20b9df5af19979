# shellcheck shell=bash
# Only one visit, or one run of the steps, changes a host at a time.

# Held on descriptor 9 until the script ends or calls unlock. The holder gets as long as one step may take.
lock() {
  local holder
  mkdir -p "$RUN"
  exec 9>"$RUN/lock"
  until take_lock; do
    holder=$(text_of "$RUN/lock-holder")
    note "waiting for an earlier run, which is busy with ${holder:-something}. If that hangs, $(how_to_end "$holder")"
    wait_for $((${STEP_SECONDS:-1800} + 15)) holder_has_moved_on "$holder" ||
      fail "An earlier run is still busy with ${holder:-something}, after timeouts.stepSeconds (${STEP_SECONDS:-1800})." \
        "To end it, $(how_to_end "$holder") Then run \`pulumi up\` again."
  done
  busy_with "a visit over SSH (process $$)"
}

# busy_with TEXT: tells whoever waits for the lock what its holder is doing.
busy_with() { echo "$1" >"$RUN/lock-holder"; }

how_to_end() {
  case $1 in
    step*) echo "run \`sudo systemctl stop 'k3s-bootstrap*'\` on the host." ;;
    "the patch"*) echo "see what it waits for with \`systemctl status 'bramble-patch*'\` on the host, and end that." ;;
    *) echo "reboot the host." ;;
  esac
}

holder_has_moved_on() { take_lock || [[ $(text_of "$RUN/lock-holder") != "$1" ]]; }

take_lock() {
  flock -w 1 9 && return
  if [[ -s $RUN/waiting && -d /proc/$(<"$RUN/waiting") ]]; then systemctl stop k3s-bootstrap.service; fi
  flock -n 9
}

# Declares that this step only waits, so that a new run may stop it and take the lock. After a boot, the step may be
# waiting for the very cluster that the new run has come to mend.
only_waiting() {
  echo $$ >"$RUN/waiting"
  trap 'rm -f "$RUN/waiting"' EXIT
}

unlock() { exec 9>&-; }
