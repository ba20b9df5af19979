#!/bin/bash
# Makes or checks the node's backup repositories, once for each change to their address or login.
source "$BRAMBLE_LIB"
source "$BUNDLE/backup/lib.sh"

fingerprint=$(digest <"$BUNDLE/root$BACKUP_ACCESS")
grant=$(text_of "$PERMIT")
[[ $(text_of "$BACKUP_STATE/opened") != "$fingerprint" || $grant == found ]] || exit 0

# A host that boots from a card, or restores a cluster into a new stack, does not know the cluster's id yet.
id=$(text_of "$EXPECTED_ID")
remedy="Name another folder or bucket in backup.repository, and run \`pulumi up\` again. To bring that cluster back, see docs/backups.md."
if [[ $(cluster_data) != none ]]; then
  id=${id:-$(cluster_id)}
elif [[ $grant == found ]]; then
  id=new
  remedy="To bring that cluster back, set restore.backup: latest. To start a new one, name another folder or bucket in backup.repository. Then run \`pulumi up\` again."
fi

doing "opening the backup repository"
load_backup_access
if [[ -z $grant ]] && awaits_volumes && joins_other_server; then require_known_storage; fi
for repository in $(own_repositories); do
  ensure_repository "$repository"
  backups=$(backups_in "$repository")
  [[ -z $id ]] || require_own_backups "$repository" "$id" "$remedy" <<<"$backups"
done
write_lines "$BACKUP_STATE/opened" 600 "$fingerprint"
