# shellcheck shell=bash
# Says which cluster the node is in. It does not need the API, which may still be starting.

main() {
  require_ours
  load_current_bundle
  fact clusterId "$(cluster_id)"
  fact dataProblem "$(disk_data 2>&1 >/dev/null)"
}
