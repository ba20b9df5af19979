# shellcheck shell=bash
# Finds the cluster's latest backup until $UNTIL, and reads its tokens. The host may be blank, so its input is the access
# to the repository, an empty line, and the proxy's variables. Only with INSTALL=true is anything changed.

main() {
  local found='' id about='' server='' agent='' readable=false
  shopt -s inherit_errexit
  read_backup_access
  read_settings
  if [[ $INSTALL == true ]]; then BUNDLE=/nonexistent ROLE=server install_backup_tools; fi
  if has restic && has jq; then
    readable=true
    found=$(cluster_backup "$UNTIL")
  fi
  if [[ -n $found ]]; then
    id=${found% *}
    about=$(cluster_backup_file "$id" about)
    server=$(cluster_backup_file "$id" token)
    agent=$(cluster_backup_file "$id" agent-token)
  fi
  flag readable "$readable"
  fact time "${found#* }"
  fact server "$server"
  fact agent "$agent"
  printf '%s' "${about:+$about$'\n'}" | facts about
}
