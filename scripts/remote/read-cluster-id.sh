# shellcheck shell=bash
# Says which cluster the node is in. It does not need the API, which may still be starting.

main() {
  local id
  require_ours
  load_current_bundle
  id=$(cluster_id) || true
  fact clusterId "$id"
  # A data disk that cannot be read would explain why there is no id.
  fact dataProblem "$([[ -n $id ]] || disk_data 2>&1 >/dev/null)"
}
