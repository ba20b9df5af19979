# shellcheck shell=bash
# Runs the cluster's kubectl as its administrator, with one argument for each further line of input.

main() {
  local -a arguments
  local output
  require_ours
  load_bundle "$ACTIVE"
  mapfile -t arguments
  output=$(cluster_kubectl "${arguments[@]}")
  facts output <<<"$output"
}
