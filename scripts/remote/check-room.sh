# shellcheck shell=bash
# Fails unless this member has room for a reset of etcd: for a copy of its database, and for the two that a reset may make.

require_room() {
  local database folder wanted free
  database=$(etcd_folder)/member/snap/db
  # `read-database` says what a missing one means.
  [[ -e $database ]] || return 0
  folder=$(nearest_folder "$(snapshot_folder)")
  wanted=$((3 * $(stat -c %s "$database") / 2 ** 20 + 1))
  free=$(($(stat -f -c '%a * %S' "$folder") / 2 ** 20))
  ((free >= wanted)) || fail "A reset of etcd needs $wanted MiB in $(snapshot_folder), which has $free MiB. No member was stopped." \
    "Make room there, and run \`pulumi up\` again."
}

main() {
  require_ours
  load_current_bundle
  with_node_data ro require_room
}
