# shellcheck shell=bash
# Run on a server that stays: deletes node $LEAVING from the cluster's records.
# RECORD, if set, says how that node's removal has ended. It takes the place of the earlier line with the node's name.

removal_records() {
  local line
  [[ ! -e $STATE/removals ]] || while IFS= read -r line; do
    [[ $line == "$LEAVING "* ]] || echo "$line"
  done <"$STATE/removals"
  echo "$RECORD"
}

main() {
  require_ours
  load_current_bundle
  require_api
  forget_node "$LEAVING"
  [[ -z $RECORD ]] || write_output "$STATE/removals" 600 removal_records
}
