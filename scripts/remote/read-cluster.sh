# shellcheck shell=bash

main() {
  require_ours
  load_current_bundle
  api_ready || fail "Its API does not work."
  report_view
}
