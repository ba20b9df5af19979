# shellcheck shell=bash
# Reports the records of the last runs of the steps, and the end of the services' logs. It changes nothing.

# Prints each line of each record in a folder, after the record's kind.
records_in() {
  local file
  for file in "$1"/*; do head -c 1000000 "$file" | tr -d '\0\r' | sed -e "s/^/${file##*/} /" -e "\$a\\"; done
}

running_kinds() {
  local file process
  for file in "$LIVE_RECORDS"/*; do
    process=$(sed -n 's/^process //p' "$file")
    if grep -qsF -e runner.sh -e patch.sh "/proc/$process/cmdline"; then echo "${file##*/}"; fi
  done
}

# A log outlives a change of the config, so it is masked with the secrets of every bundle on the host.
redact_with() {
  if (($# == 0)); then
    cat
  elif [[ -e $1 ]]; then
    BUNDLE=$1 redact | redact_with "${@:2}"
  else
    redact_with "${@:2}"
  fi
}

units_to_show() {
  # Earlier releases kept no records, so only the journal knows of their steps.
  [[ -d $SAVED_RECORDS || -d $LIVE_RECORDS ]] || echo k3s-bootstrap.service
  logged_units
  echo "$VIP_UNIT"
}

# Prints the end of each service's log, with the service's name before each line.
journal_lines() {
  local unit
  for unit in $(units_to_show); do
    journalctl --unit "$unit" --lines "$LOG_LINES" --output short-iso --utc --no-hostname --all --quiet |
      redact_with "$STAGED" "$ACTIVE" "$PREVIOUS" | mask_join_tokens | tr '\r' ' ' | cut -c 1-2000 | sed "s/^/$unit /"
  done
}

main() {
  flag ours root_is_ours
  begin_lists running savedRecords liveRecords journal
  root_is_ours && [[ -e $ACTIVE || -e $STAGED ]] || return 0
  load_current_bundle
  # This is asked first, so that a run that ends meanwhile is not taken for one that was killed.
  running_kinds | facts running
  records_in "$SAVED_RECORDS" | facts savedRecords
  records_in "$LIVE_RECORDS" | facts liveRecords
  journal_lines | facts journal
}
