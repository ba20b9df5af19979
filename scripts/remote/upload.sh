# shellcheck shell=bash
# Takes in one file of the operator's `artifacts`. The download step verifies it.

main() {
  lock
  require_ours
  load_bundle "$STAGED"
  rm -f "$(release_folder)/.verified"
  write_file "$(release_folder)/$FILE"
}
