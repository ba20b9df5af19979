# shellcheck shell=bash
# The node's end of an SSH visit. components/remote/visits.ts lists each visit's settings and facts.
# A visit reports every one of its facts, also one that is empty or false: the program takes a missing one for an error.

# fact NAME VALUE: data for the program. Every other line that a visit prints is for the user.
fact() { printf '::fact %s=%s\n' "$1" "${2//$'\n'/ }"; }

# begin_lists NAME...: reports each as a list with nothing in it, to which `fact` may add.
begin_lists() { printf '::fact %s\n' "$@"; }

# facts NAME [FILE]: a list, with one value for each line of standard input, or of FILE. A missing file has no lines.
facts() {
  local line
  begin_lists "$1"
  if (($# == 1)); then
    while IFS= read -r line; do fact "$1" "$line"; done
  elif [[ -e $2 ]]; then
    # shellcheck disable=SC2002  # cat fails on a file that cannot be read, which `read` would take for empty
    cat "$2" | facts "$1"
  fi
}

# flag NAME COMMAND...: whether COMMAND succeeds.
flag() {
  if "${@:2}"; then fact "$1" true; else fact "$1" false; fi
}

# Exports the visit's settings and lists their names in VISIT_SETTINGS, so that no bundle that the visit loads can
# change them.
read_visit_settings() {
  local line
  VISIT_SETTINGS=' '
  while IFS= read -r line && [[ -n $line ]]; do
    export "${line%%=*}=${line#*=}"
    VISIT_SETTINGS+="${line%%=*} "
  done
}

serve() {
  exec 2>&1
  printf '\n::begin\n'
  # shellcheck disable=SC2034  # for `note`
  NOTE_PREFIX='::note '
  # bash writes here-strings to temporary files, which would fail on a full root disk.
  local TMPDIR=/run
  read_visit_settings
  main
  exit
}

# Runs a systemd command that starts the runner and waits for it, and relays the runner's progress. The
# runner is systemd's child, so it outlives this connection.
follow_runner() {
  local client began
  began=$(date +%s)
  rm -f "$RUN/failure"
  : >"$RUN/progress"
  "$@" </dev/null >"$RUN/client.log" 2>&1 &
  client=$!
  tail -s 0.1 --pid="$client" -f "$RUN/progress"
  wait "$client" && return
  if [[ -s $RUN/failure ]]; then
    cat "$RUN/failure"
  else
    # No step failed, so the runner itself did, or systemd would not start it.
    cat "$RUN/client.log"
    journalctl --identifier k3s-bootstrap --since "@$began" --lines 10 --output cat --quiet
  fi >&2
  return 1
}
