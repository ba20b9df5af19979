# shellcheck shell=bash

main() {
  lock
  require_ours
  rm -f "$STATE"/snapshot-to-restore*
  write_file "$STATE/snapshot-to-restore$SUFFIX"
  (($(stat -c %s "$STATE/snapshot-to-restore$SUFFIX") == SIZE)) || fail "The snapshot did not arrive whole."
}
