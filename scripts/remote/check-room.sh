# shellcheck shell=bash
# Fails unless this member has room for a reset of etcd.

# require_free FOLDER MIB
require_free() {
  local free
  free=$(($(stat -f -c '%a * %S' "$1") / 2 ** 20))
  ((free >= $2)) || fail "A reset of etcd needs $2 MiB in $1, which has $free MiB. No member was stopped." \
    "Make room there, and run \`pulumi up\` again."
}

require_room() {
  local data snapshots size wanted
  data=$(etcd_folder)
  # `read-database` says what a missing one means.
  [[ -e $data/member/snap/db ]] || return 0
  snapshots=$(nearest_folder "$(snapshot_folder)")
  size=$(($(stat -c %s "$data/member/snap/db") / 2 ** 20 + 1))
  # A copy to restore from, the new database, and its defragmentation. etcd also reserves two files of 64 MB for its log.
  wanted=$((3 * size + 130))
  if [[ $(stat -c %d "$snapshots") == "$(stat -c %d "$data")" ]]; then wanted=$((wanted + size)); fi
  require_free "${data%/*}" "$wanted"
  require_free "$snapshots" "$size"
}

main() {
  require_ours
  load_current_bundle
  with_node_data ro require_room
}
