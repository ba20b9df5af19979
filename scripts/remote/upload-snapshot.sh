# shellcheck shell=bash

main() {
  lock
  require_ours
  write_file "$STATE/snapshot-to-restore"
  (($(stat -c %s "$STATE/snapshot-to-restore") == SIZE)) || fail "The snapshot did not arrive whole."
}
