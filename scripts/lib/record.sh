# shellcheck shell=bash
# The record of the last run of each kind, for `bramble logs`. Raspberry Pi OS keeps no journal across a reboot.
# Each line is a word and its text, which components/cli/logs-record.ts reads. All text is masked before it gets here.

# A record grows in memory. The card gets a copy when the run begins, and when it ends.
export LIVE_RECORDS=$RUN/records SAVED_RECORDS=$STATE/records

record() { printf '%s %s\n' "$1" "$2" >>"$RUN_RECORD"; }

kind_of_run() {
  if is_staging; then
    echo staging
  elif [[ $RUN_MODE == patch ]]; then
    echo patch
  elif unattended; then
    echo boot
  elif is_rollback; then
    echo roll-back
  else
    echo activation
  fi
}

begin_record() {
  RUN_RECORD=$LIVE_RECORDS/$(kind_of_run)
  export RUN_RECORD
  (umask 077 && mkdir -p "$LIVE_RECORDS" && : >"$RUN_RECORD")
  # A roll-back belongs to the activation before it.
  [[ $RUN_RECORD != */activation ]] || rm -f {"$LIVE_RECORDS","$SAVED_RECORDS"}/roll-back
  record began "$(date +%s)"
  record process $$
  save_record
}

# record_output STATUS: the end of what a step printed, from standard input. More is kept of one that failed.
record_output() {
  local lines=200 bytes=32000
  [[ $1 != 0 ]] || lines=20 bytes=2000
  tr '\r' '\n' | sed '/^$/d' | tail -n "$lines" | mask_join_tokens | cut -c 1-500 | tail -c "$bytes" |
    sed 's/^/printed /' >>"$RUN_RECORD"
}

# A boot's run is not saved: it may be retried every few seconds, and the next boot has its own.
save_record() {
  local kind=${RUN_RECORD##*/}
  [[ $kind != boot ]] || return 0
  write_file "$SAVED_RECORDS/$kind" <"$RUN_RECORD" || echo "The record of this run could not be saved, and lasts until the next boot."
}
