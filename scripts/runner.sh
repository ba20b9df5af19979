#!/bin/bash
# Runs the steps of the bundle that it lies in, in order, and stops at the first failure.
#   runner.sh          every step, the user's too
#   runner.sh prepare  only those of Bramble's steps that say that they run at staging. They change nothing that runs.
#   runner.sh list     runs nothing, and prints each step with the comment on its second line
here=$(dirname "$(realpath "$0")")
export BRAMBLE_LIB=$here/lib.sh RUN_MODE=${1:-all}
source "$BRAMBLE_LIB"

list_steps() {
  local step
  if is_staging; then
    grep -lxF '# Also runs at staging.' "$here"/steps/k3s-[0-9][0-9]-*.sh
    return
  fi
  for step in "$here"/{steps,user-steps}/k3s-[0-9][0-9]-*.sh; do
    printf '%s %s\n' "${step##*/}" "$step"
  done | sort | cut -d' ' -f2-
}

# Secrets are masked before anything is cut: half of one would no longer be recognised. Newer versions of systemd warn of
# a changed file for every unit, once any has been enabled without a reload.
step_output() { redact <"$RUN/step.log" | sed '/^Warning: The unit file, source configuration file or drop-ins of /d'; }

# describe_failure NAME STATUS SECONDS: the cause comes first, if the step's last words were those of `fail`.
describe_failure() {
  local output cause
  output=$(step_output | tail -n 200)
  cause=$(redact <"$RUN/step.cause")
  # Not by timeout's status, which differs for a step that had to be killed, and between GNU and uutils.
  ((limit == 0 || $3 < limit)) || echo "Step $1 ran for longer than timeouts.stepSeconds ($STEP_SECONDS)."
  if [[ -n $cause && $output == *"$cause" ]]; then
    cut -c 1-2000 <<<"$cause"
    output=${output:0:${#output}-${#cause}}
    [[ -z $output ]] || echo "Before that, step $1 printed:"
  elif [[ -n $output ]]; then
    echo "Step $1 failed with status $2:"
  else
    echo "Step $1 failed with status $2, and printed nothing."
  fi
  printf %s "$output" | tail -n 25 | cut -c 1-2000 | sed 's/^/  /'
  (($(printf %s "$output" | grep -c '') <= 25)) || echo "To see more of it, run \`bramble logs $NODE_NAME\`."
}

# keep_output STATUS: puts what the step printed in the journal and in the record.
keep_output() {
  local output
  running_step=
  [[ -s $RUN/step.log ]] || return 0
  output=$(step_output)
  [[ -n $output ]] || return 0
  printf '%s\n' "$output"
  record_output "$1" <<<"$output"
}

# has_no_work STEP. Most of Bramble's steps begin with "CONDITION || exit 0". Asking here saves them a shell, which would
# read the whole library. A condition that breaks is left to the step, whose output is kept.
has_no_work() {
  local text status=0 guard=$'source "\\$BRAMBLE_LIB"\n\n([^\n]+) \\|\\| exit 0\n'
  IFS= read -r -d '' text <"$1" || true
  [[ $1 == "$here"/steps/* && $text =~ $guard ]] || return 1
  (eval "${BASH_REMATCH[1]}" || exit 77) </dev/null &>/dev/null || status=$?
  ((status == 77))
}

run_step() {
  local name=${1##*/} status=0 limit=$STEP_SECONDS uptime began seconds
  echo "step $name"
  # The user does not see this line. It tells the visit that the host is getting further.
  echo "step $name" >>"$RUN/progress"
  record step "$name"
  busy_with "step $name"
  [[ $1 != "$here"/user-steps/* ]] || doing "running your step $name"
  read_settings <"$RUN/env"
  if has_no_work "$1"; then
    record exited "0 0"
    return
  fi
  # Such a step may take as long as it gets further. To `timeout`, 0 is no limit.
  if [[ $1 == "$here"/steps/* && $(<"$1") == *$'\n# Keeps its own deadline.\n'* ]]; then limit=0; fi
  # Into a file, not a pipe, which a daemon that the step leaves behind would hold open.
  umask 077
  : >"$RUN/step.log"
  : >"$RUN/step.cause"
  umask 022
  read_uptime
  began=$uptime running_step=$name
  CAUSE_FILE=$RUN/step.cause timeout -k 10 "$limit" bash "$1" </dev/null >>"$RUN/step.log" 2>&1 9>&- || status=$?
  read_uptime
  seconds=$((uptime - began))
  keep_output "$status"
  record exited "$status $seconds"
  ((status != 0)) || return 0
  write_output "$RUN/failure" 600 describe_failure "$name" "$status" "$seconds"
  outcome=failed
  fail "Step $name failed."
}

# Also when the runner is stopped, or the host shuts down, in the middle of a step.
end_record() {
  if [[ -n $running_step ]]; then
    write_lines "$RUN/failure" 600 "The run was stopped during step $running_step, by a shutdown or by \`systemctl stop\`." \
      "Check that no step of yours reboots the host, and run \`pulumi up\` again."
    keep_output stopped
  fi
  record ended "$outcome"
  save_record
}

mapfile -t steps < <(list_steps)
if [[ $RUN_MODE == list ]]; then
  for step in "${steps[@]}"; do printf '%-32s %s\n' "${step##*/}" "$(sed -n '2s/^# //p' "$step")"; done
  exit
fi

lock
load_bundle "$here"
[[ -f $RUN/env ]] || publish_leader "${VIP:-${SERVERS%% *}}"
rm -f "$RUN/reboot-wanted"
running_step='' outcome=interrupted
begin_record
trap end_record EXIT
for step in "${steps[@]}"; do
  run_step "$step"
  # The steps run again after the reboot.
  [[ ! -e $RUN/reboot-wanted ]] || break
done
outcome=succeeded
