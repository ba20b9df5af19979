# shellcheck shell=bash

main() {
  require_ours
  load_bundle "$ACTIVE"
  require_spare
}
