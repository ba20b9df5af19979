# shellcheck shell=bash
# Tells how new a stopped member's data is, and which members etcd had then. It changes no data.

report_database() {
  local revision members
  require_stopped_database
  if ! revision=$(stored_revision) || ! members=$(stored_members); then
    fail "etcd's database, $DATABASE, is damaged, so etcd was not reset." "$(to_go_without)"
  fi
  fact revision "$revision"
  fact members "$members"
}

main() {
  require_ours
  load_current_bundle
  with_node_data ro report_database
}
