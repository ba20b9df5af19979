# shellcheck shell=bash
# Telling the user what a node is doing. A step or a visit that finds nothing to do says nothing.

# doing TEXT: call it once there is work, with words that can follow "still", such as "downloading k3s".
doing() { report_progress doing "$1"; }

# report_progress doing|waiting TEXT. Only `doing` counts as having got further. Outside a step or a visit, nobody listens.
report_progress() {
  local text=${2//[$'\r\n']/ }
  if [[ -n ${RUN_RECORD:-} ]]; then
    text=$(redact <<<"$text")
    echo "::$1 ${text:0:300}" >>"$RUN/progress"
    record doing "${text:0:300}"
  elif [[ -n ${VISIT_SETTINGS:-} ]]; then
    echo "::$1 $text" >&2
  fi
}

# await WHAT SECONDS COMMAND...: wait_for, which also says that it waits for WHAT, unless COMMAND succeeds at once.
# COMMAND may leave what it lacks in `missing`, which is emptied before each try. The user is told that too, if the wait
# takes long.
await() {
  local told_at='' told_missing=''
  # A single try is no wait.
  (($2 > 0)) || told_at=$(uptime_seconds)
  wait_for "$2" try_and_tell "$1" "${@:3}"
}

try_and_tell() {
  local uptime
  missing=
  if "${@:2}"; then return; fi
  read_uptime
  if [[ -z $told_at ]]; then
    doing "waiting for $1"
    told_at=$uptime
  # A reason that differs only in its times and numbers is no news.
  elif [[ -n $missing && ${missing//[0-9]/} != "$told_missing" ]] && ((uptime >= told_at + 15)); then
    report_progress waiting "waiting for $1 ($missing)"
    told_at=$uptime told_missing=${missing//[0-9]/}
  fi
  return 1
}
