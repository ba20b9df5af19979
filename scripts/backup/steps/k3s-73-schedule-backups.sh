#!/bin/bash
# Starts the backups' timer. It comes last, so a node is backed up only once its volumes are restored and it has joined.
source "$BRAMBLE_LIB"
source "$BUNDLE/backup/lib.sh"

if [[ $ROLE == server ]] && { ! unattended || [[ ! -e $BACKUP_STATE/since ]]; }; then
  await "the API" "$READY_SECONDS" let_nodes_list_volumes ||
    fail "The API did not let the nodes list their volumes." "Run \`pulumi up\` again."
fi
[[ -e $BACKUP_STATE/since ]] || write_output "$BACKUP_STATE/since" 600 date +%s
systemctl enable --no-reload --quiet bramble-backup.timer bramble-backup-cleanup.service
systemctl restart bramble-backup.timer
# A restored snapshot of etcd may be from a moment at which a backup had cordoned this node.
systemctl start --no-block bramble-backup-cleanup.service
