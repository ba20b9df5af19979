# shellcheck shell=bash
# Lists what one repository holds. Its input is the access to it, since a server also does this for a node that is down.

main() {
  local backups='[]'
  shopt -s inherit_errexit
  require_ours
  load_current_bundle
  read_backup_access
  use_proxy
  if repository_exists "$REPOSITORY"; then backups=$(backups_in "$REPOSITORY"); fi
  fact backups "$backups"
}
