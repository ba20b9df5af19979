# shellcheck shell=bash
# Sends the snapshot of etcd from the backup that the staged bundle names.

main() {
  local found
  shopt -s inherit_errexit
  require_ours
  load_bundle "$STAGED"
  load_backup_access
  found=$(cluster_backup "${BACKUP_UNTIL:-}")
  [[ -n $found ]] || fail "The repository no longer has a backup of the cluster." "Run \`pulumi up\` again."
  doing "fetching etcd's snapshot from the backup of ${found#* } UTC"
  begin_lists content
  cluster_backup_file "${found% *}" snapshot | base64 --wrap 65536 | sed 's/^/::fact content=/'
}
