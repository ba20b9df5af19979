# shellcheck shell=bash
# Records that etcd is to be reset to another member's data, so that no later run starts this member on its own.

main() {
  lock
  require_ours
  write_file "$SUPERSEDED" </dev/null
  sync "$STATE"
}
