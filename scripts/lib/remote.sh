# shellcheck shell=bash
# The node's end of an SSH visit: see components/ssh/visit.ts.

# Data for the program. Every other line is for the user.
fact() { printf '::fact %s=%s\n' "$1" "${2//$'\n'/ }"; }

# One fact for each line of standard input.
facts() {
  local line
  while IFS= read -r line; do fact "$1" "$line"; done
}

# flag NAME COMMAND...
flag() {
  if "${@:2}"; then fact "$1" true; fi
}

serve() {
  exec 2>&1
  printf '\n::begin\n'
  read_settings
  main
  exit
}

# Runs a systemd command that starts the runner and waits for it, and relays the runner's progress. The
# runner is systemd's child, so it outlives this connection.
follow_runner() {
  local client
  rm -f "$RUN/failure"
  : >"$RUN/progress"
  "$@" </dev/null >"$RUN/client.log" 2>&1 &
  client=$!
  tail -s 0.1 --pid="$client" -f "$RUN/progress"
  wait "$client" && return
  cat "$RUN/failure" >&2 2>/dev/null || cat "$RUN/client.log" >&2
  return 1
}
