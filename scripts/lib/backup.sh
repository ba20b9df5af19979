# shellcheck shell=bash
# What a node must know of backups even once `backup` is taken out. The rest is in scripts/backup, and only the nodes of a
# stack that sets `backup` get it.

export BACKUP_STATE=$STATE/backup BACKUP_CACHE=/var/cache/bramble-backup
# On a Node, it says that a backup has cordoned it. components/model/labels.ts has the same name.
export BACKUP_CORDON=bramble/cordoned-for-backup

is_backed_up() { [[ -n ${BACKUP_CALENDAR:-} ]]; }

backup_is_running() { [[ $(systemctl show -p ActiveState --value bramble-backup.service) == @(activating|deactivating) ]]; }

# A data disk takes the cache, which spares the card.
backup_cache() {
  if is_pinned && mountpoint -q "$(pinned FOLDER)"; then echo "$(pinned FOLDER)/$DISK_OWN/backup-cache"; else echo "$BACKUP_CACHE"; fi
}

# patch_own_node JSON
patch_own_node() {
  as_node "/api/v1/nodes/$NODE_NAME" --request PATCH --header 'Content-Type: application/merge-patch+json' --data "$1" >/dev/null
}

# Lets the pods that a backup has stopped start again. A drain that has begun since then keeps the cordon.
end_backup_cordon() {
  local node patch
  node=$(as_node "/api/v1/nodes/$NODE_NAME") || return
  patch=$(jq -c --arg ours "$BACKUP_CORDON" '.metadata | select(.annotations[$ours]) |
    {metadata: {resourceVersion, annotations: {($ours): null}}} +
    if .annotations["bramble/cordoned"] then {} else {spec: {unschedulable: null}} end' <<<"$node") || return
  [[ -z $patch ]] || patch_own_node "$patch"
}

# Deletes the copies that a backup makes on the host for as long as it runs.
remove_backup_copies() {
  local snapshot
  if [[ -f $BACKUP_STATE/btrfs-snapshots ]]; then
    while IFS= read -r snapshot; do
      [[ ! -d $snapshot ]] || btrfs subvolume delete "$snapshot" >/dev/null || return
    done <"$BACKUP_STATE/btrfs-snapshots"
    rm "$BACKUP_STATE/btrfs-snapshots"
  fi
  rm -rf "$(backup_cache)"/{etcd,tmp}
  if [[ $ROLE == server ]]; then rm -f "$(snapshot_folder)"/for-backup-*; fi
}

# Stops the schedule, and a backup that runs. No repository is ever touched.
stop_backups() {
  [[ -d $BACKUP_STATE ]] || return 0
  disable_units bramble-backup.timer
  stop_units bramble-backup.service
  disable_units bramble-backup-cleanup.service
  forget_failures 'bramble-backup*'
  remove_backup_copies || note "warning: a btrfs snapshot named .bramble-backup-* could not be deleted."
  rm -rf "$(backup_cache)" "$BACKUP_CACHE" /var/lib/systemd/timers/stamp-bramble-backup.timer
}

# For a node that stays in the cluster without `backup`. While the API is down, a later run finishes it.
retire_backups() {
  [[ -d $BACKUP_STATE ]] || return 0
  stop_backups
  if [[ -e $BACKUP_STATE/since ]]; then
    end_backup_cordon || return 0
    [[ $ROLE != server ]] ||
      cluster_kubectl delete clusterrolebinding,clusterrole bramble-backup --ignore-not-found --request-timeout=20s || return 0
  fi
  rm -r "$BACKUP_STATE"
}

drift_backup() {
  is_backed_up || return 0
  systemctl is-active --quiet bramble-backup.timer || echo "bramble-backup.timer is not running"
  is_enabled bramble-backup.timer || echo "bramble-backup.timer is not enabled"
  has restic || echo "restic is not installed"
}

# Prints when the first scheduled backup after the last good one is due, in seconds since 1970.
backup_due() {
  local last next
  last=$(text_of "$BACKUP_STATE/succeeded")
  [[ -n $last ]] || last=$(text_of "$BACKUP_STATE/since")
  [[ -n $last ]] || return 0
  next=$(systemd-analyze calendar "--base-time=@$last" "$BACKUP_CALENDAR" | sed -nE 's/.*: \w+ ([0-9-]+ [0-9:]+ UTC)$/\1/p' | tail -n 1)
  [[ -z $next ]] || date -d "$next" +%s
}

report_backup() {
  if is_backed_up; then
    fact backupSucceeded "$(text_of "$BACKUP_STATE/succeeded")"
    fact backupDue "$(backup_due)"
    flag backupRunning backup_is_running
    facts backupFailure "$BACKUP_STATE/failure"
  else
    fact backupSucceeded ''
    fact backupDue ''
    flag backupRunning false
    begin_lists backupFailure
  fi
}
