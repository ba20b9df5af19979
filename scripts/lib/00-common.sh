# shellcheck shell=bash
set -euo pipefail
shopt -s nullglob
umask 022
export LC_ALL=C PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin

export STATE=/var/lib/bramble RUN=/run/k3s-bootstrap
export STAGED=$STATE/staged ACTIVE=$STATE/active PREVIOUS=$STATE/previous PERMIT=$RUN/founding-permit
export REPLY_FILE=$RUN/errand-reply
# The signs that a new server votes in etcd, and that a visit has ended there, ahead of the server's steps.
export VOTING=$RUN/voting LEFT_RUNNING=$RUN/left-running
# The id of the cluster that this node must be in, and the sign that the node has been stopped for good.
export EXPECTED_ID=$STATE/authority DECOMMISSIONED=$STATE/released
# How long an API or an etcd member that runs gets to answer. A slow disk stalls them for seconds at a time.
export STALL_SECONDS=20

# One argument a line: the cause, then the remedy. In a step, the copy lets the runner tell them from the other output.
fail() {
  [[ -z ${CAUSE_FILE:-} ]] || printf '%s\n' "$@" >"$CAUSE_FILE"
  printf '%s\n' "$@" >&2
  exit 1
}

# Says something to the user at once. In a visit, all other output is shown only if the script fails.
note() { echo "${NOTE_PREFIX:-}$1"; }

not() { ! "$@"; }

has() { command -v "$1" >/dev/null; }

# run_hooks KIND: calls each function of the library that is named KIND_something.
#   survey  reports facts, with the node's declared settings, and changes nothing
#   drift   prints a line for each way in which the host has strayed from its active bundle
#   undo    takes back what a step did, once the cluster's software is uninstalled
run_hooks() {
  local hook
  for hook in $(compgen -A function "$1_"); do "$hook"; done
}

digest() {
  local sum
  sum=$(sha256sum)
  echo "${sum%% *}"
}

# read_settings [PATTERN]: exports the KEY=VALUE lines of standard input, up to an empty line. Values are never
# evaluated. The settings that a visit was sent keep their values, and so do those whose names fit PATTERN.
read_settings() {
  local line
  while IFS= read -r line && [[ -n $line ]]; do
    # shellcheck disable=SC2053  # a pattern
    if [[ ${VISIT_SETTINGS:-} == *" ${line%%=*} "* || ${line%%=*} == ${1:-} ]]; then continue; fi
    export "${line%%=*}=${line#*=}"
  done
}

# setting FILE KEY: one value, or nothing.
setting() {
  local line
  [[ -f $1 ]] || return 0
  while IFS= read -r line || [[ -n $line ]]; do
    [[ $line != "$2="* ]] || printf '%s\n' "${line#*=}"
  done <"$1"
}

# get_setting FILE KEY: sets `value` to the key's first value, or to nothing. Unlike $(setting), it starts no process.
# shellcheck disable=SC2034  # for the caller
get_setting() {
  local line
  value=
  [[ -f $1 ]] || return 0
  while IFS= read -r line || [[ -n $line ]]; do
    [[ $line != "$2="* ]] || { value=${line#*=} && return; }
  done <"$1"
}

# text_of FILE: nothing if there is no such file. A file that cannot be read is an error.
text_of() { [[ ! -e $1 ]] || cat "$1"; }

# write_output PATH MODE COMMAND...: what COMMAND prints becomes PATH, whole or not at all, also across a power cut.
# If COMMAND fails, PATH stays as it was.
write_output() {
  local temporary=${1%/*}/.${1##*/}.new status
  [[ -d ${1%/*} ]] || mkdir -p "${1%/*}"
  (umask 077 && "${@:3}" >"$temporary")
  # Checked by hand, because errexit is off when a caller uses this function as a condition.
  status=$?
  ((status == 0)) || return "$status"
  chmod "$2" "$temporary"
  # $RUN is in memory. Without -d, the sync of uutils flushes every filesystem.
  [[ $1 == "$RUN"/* ]] || sync -d "$temporary"
  mv -fT "$temporary" "$1"
}

# write_file PATH [MODE]: the same for standard input. Never pipe into this: it cannot tell that the writer has failed.
write_file() { write_output "$1" "${2:-600}" cat; }

# write_lines PATH MODE LINE...
write_lines() { write_output "$1" "$2" printf '%s\n' "${@:3}"; }

same_content() { [[ -f $1 && -f $2 && $(sha256sum <"$1") == "$(sha256sum <"$2")" ]]; }

# same_as FILE: whether standard input has the same content as FILE.
same_as() { [[ $(sha256sum) == "$([[ ! -f $1 ]] || sha256sum <"$1")" ]]; }

# Sets `uptime`, in whole seconds. Not $SECONDS: the clock of a host with no battery jumps when it is first set.
read_uptime() { IFS=. read -r uptime _ </proc/uptime; }

uptime_seconds() {
  local uptime
  read_uptime
  echo "$uptime"
}

# wait_for SECONDS COMMAND...: false if COMMAND has not succeeded by then.
wait_for() {
  local uptime deadline
  read_uptime
  deadline=$((uptime + $1))
  until "${@:2}"; do
    read_uptime
    ((uptime < deadline)) || return 1
    # Most waits are short. A long one should not take the processor from what it waits for.
    if ((uptime < deadline - $1 + 10)); then sleep 0.3; else sleep 1; fi
  done
}
