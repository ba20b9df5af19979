# shellcheck shell=bash
# One backup of a node. A part that fails is recorded, and the others go on.

# tell TEXT: for the journal, and for a `bramble backup` that waits.
tell() {
  echo "$1" >&3
  echo "::note $1" >>"$RUN/backup-progress"
}

# attempt COMMAND...: if it fails, its last words go to the list of faults, and `attempted` is false.
attempt() {
  local log
  log=$(mktemp "$RUN/backup-XXXXXX.log")
  attempted=true
  # In the background, because a function that is tested in the foreground runs on past its errors.
  "$@" 2>"$log" &
  if ! wait $!; then
    attempted=false
    [[ -s $log ]] || echo "$1 failed, and said nothing." >"$log"
    tail -n 8 "$log" | redact >>"$RUN/backup-faults"
  fi
  redact <"$log" >&3
  rm "$log"
}

# open_for_backup node|cluster: leaves its list in `backups`. Only the user may have a lost repository made anew.
open_for_backup() {
  if $on_demand; then ensure_repository "$1"; else require_repository "$1"; fi
  restic_in "$1" unlock >/dev/null
  backups=$(backups_in "$1")
  require_own_backups "$1" "$(cluster_id)" "Name another folder or bucket in backup.repository, and run \`pulumi up\`." <<<"$backups"
}

# A run stages new tokens on every server before it has any of them rotate. From then on, and until this server has
# caught up, its own tokens may not be those that open etcd's data.
require_settled_tokens() {
  [[ ! -e $CHANGING_TOKENS ]] ||
    fail "etcd was not backed up, since the cluster's tokens are being changed." "Run \`pulumi up\` to its end."
}

back_up_etcd() {
  local file folder=$restic_cache/etcd
  open_for_backup cluster
  tell "saving etcd and the tokens"
  require_api
  let_nodes_list_volumes
  require_settled_tokens
  umask 077
  mkdir -p "$folder"
  cluster_token server >"$folder/token"
  cluster_token agent >"$folder/agent-token"
  file=$(take_snapshot for-backup plain)
  require_settled_tokens
  cluster_token server | same_as "$folder/token" || fail "etcd was not backed up, since the server token changed meanwhile."
  mv "$file" "$folder/snapshot"
  printf '%s\n' "DISTRIBUTION=$DISTRIBUTION" "VERSION=$VERSION" >"$folder/about"
  as_admin "$(server_url 127.0.0.1)/api/v1/nodes" | jq -r '"NODES=" + ([.items[].metadata.name] | join(" "))' >>"$folder/about"
  cd "$folder" || exit
  save_to cluster etcd .
  cd /
  rm -r "$folder"
  apply_retention cluster host,tags
}

# as_pattern PATH: for restic's --exclude.
as_pattern() { printf '%s\n' "$1" | sed 's/[][*?\\]/\\&/g'; }

# copy_volume FOLDER [SNAPSHOT]. The service has mounts of its own, so nothing else sees the snapshot in the volume's place.
copy_volume() {
  local mount options=(--exclude '.bramble-backup-*' --exclude "$RESTORING" --exclude "$RESTORED")
  if is_on_own_disk "$1"; then options+=(--tag own-disk); fi
  [[ -z ${access[folder]:-} ]] || options+=(--exclude "$(as_pattern "$(realpath "${access[folder]}")")")
  while IFS= read -r mount; do
    if is_shared "$mount"; then options+=(--exclude "$(as_pattern "$mount")"); fi
  done < <(mounts_under "$1")
  if [[ ${copy_kind:-} == draft ]]; then tell "reading $1, before its pods stop"; else tell "saving $1${2:+, from a btrfs snapshot}"; fi
  if [[ -n ${2:-} ]]; then
    mount --bind "$2" "$1"
    # shellcheck disable=SC2064  # the path is known now
    trap "umount $(printf %q "$1")" EXIT
  fi
  save_to node "${copy_kind:-volume}" "${options[@]}" "$1"
}

freeze_and_copy() {
  local snapshot
  snapshot=$(freeze "$1")
  copy_volume "$1" "$snapshot"
}

# draft FOLDER: a live copy that is never restored. With it, the copy for which the pods stop reads only what has changed.
draft() { [[ $(filesystem_at "$1") == btrfs ]] || copy_kind=draft copy_volume "$1"; }

# copy_until UPTIME FOLDER
copy_until() {
  local left=$(($1 - $(uptime_seconds)))
  restic_seconds=$((left > 1 ? left : 1)) copy_volume "$2"
}

# copy_while_stopped VOLUME...: on btrfs the pods are down only while the snapshots are taken, and elsewhere for half an
# hour at most.
copy_while_stopped() {
  local volume folder snapshot deadline
  local -A frozen=()
  attempt stop_workloads "$@"
  deadline=$(($(uptime_seconds) + 1800))
  for volume; do
    folder=$(field folder "$volume")
    snapshot=$(freeze "$folder")
    if [[ -n $snapshot ]]; then frozen[$folder]=$snapshot; else attempt copy_until "$deadline" "$folder"; fi
  done
  attempt start_workloads
  if $attempted; then tell "the stopped pods may start again"; fi
  for folder in "${!frozen[@]}"; do attempt copy_volume "$folder" "${frozen[$folder]}"; done
}

# require_not_lost VOLUME. Where a disk has fallen off, a pod goes on in the bare mount point, and a copy of that would be
# the next to be restored. Only the user may say that the files there are the volume now.
require_not_lost() {
  local folder latest reason
  folder=$(field folder "$1")
  latest=$(latest_of "$folder")
  reason=$(reason_to_skip "$folder")
  [[ -z $reason ]] || fail "The volume $folder can no longer be saved, since $reason. Its earlier backups are kept." \
    "Check that its disk is mounted. If it needs no backup now, give its claim the annotation bramble/backup: skip."
  if holds_data "$folder"; then
    [[ -n $(field ownDisk "$latest") ]] && ! is_on_own_disk "$folder" && ! $on_demand || return 0
    fail "The volume $folder was on a disk of its own, which is not mounted now. It was not saved, and its earlier backups are kept." \
      "Mount the disk. If the volume has moved for good, \`bramble backup\` saves it as it is now."
  fi
  [[ -n $latest && -n $(field pinned "$1") ]] || return 0
  if [[ ! -d $folder ]] || { [[ -n $(field ownDisk "$latest") ]] && ! is_on_own_disk "$folder"; }; then
    fail "The volume $folder is gone, or its disk is not mounted. Its earlier backups are kept." \
      "Mount the disk. If that has died, see \"A disk that you mount has died\" in docs/backups.md." \
      "If the volume is no longer wanted, delete its PersistentVolume."
  fi
}

# An empty folder is saved once, since a pod needs it back with its owner and mode. It never replaces a copy with files.
is_worth_saving() { holds_data "$1" || [[ -d $1 && -z $(latest_of "$1") ]]; }

# Prints the node's volumes, each with the `folder` that its path leads to. One that has backups is never left out quietly.
local_volumes() {
  local declared volume folder reason
  declared=$(declared_volumes)
  [[ -n $declared ]] || return 0
  while IFS= read -r volume; do
    folder=$(realpath -m "$(field path "$volume")")
    reason=$(reason_to_skip "$folder")
    if [[ -n $reason && -z $(latest_of "$folder") ]]; then
      tell "leaving $folder out, since $reason"
    else
      jq -c --arg folder "$folder" '. + {$folder}' <<<"$volume"
    fi
  done <<<"$declared"
}

# save_list VOLUME...: a restore goes by this list, and so brings back no volume that had been deleted.
save_list() {
  mkdir -p "$restic_cache/tmp/list"
  cd "$restic_cache/tmp/list" || exit
  printf '%s\n' "$@" | jq --slurp . >volumes.json
  save_to node list volumes.json
  cd /
}

# Forgets the drafts. Once they are older than every list that is kept, it also forgets the backups of a folder that no
# PersistentVolume names any more, and each incomplete copy that a whole one has followed. Until then, such a copy may
# be the only one of files that were written after the last whole one.
forget_leftovers() {
  local named found ids
  named=$(ask_api /api/v1/persistentvolumes | jq -r '.items[].spec | (.local // .hostPath).path // empty' | xargs -rd '\n' realpath -m --)
  found=$(backups_in node | jq -r --rawfile named <(printf '%s\n' "$named") '
    (map(select(.kind == "list"))[0].time // "") as $oldest |
    (.[] | select(.kind == "draft")),
    (map(select(.kind == "volume")) | group_by(.path)[] |
      if last.time < $oldest and (last.path | IN($named | split("\n")[]) | not) then .[]
      elif last.whole then .[] | select((.whole | not) and .time < $oldest)
      else empty end) | .id')
  [[ -n $found ]] || return 0
  mapfile -t ids <<<"$found"
  forget_in node "${ids[@]}"
}

back_up_volumes() {
  local found pods volume asking pod volumes=() stopped=()
  open_for_backup node
  found=$(local_volumes)
  [[ -z $found ]] || mapfile -t volumes <<<"$found"
  pods=$(own_pods)
  save_list "${volumes[@]}"
  for volume in "${volumes[@]}"; do
    attempt require_not_lost "$volume"
    if ! $attempted || ! is_worth_saving "$(field folder "$volume")"; then continue; fi
    asking=$(pods_to_stop "$volume" <<<"$pods")
    attempted=false
    while [[ -n $asking ]] && IFS= read -r pod; do
      attempt require_stoppable "$pod"
      $attempted || break
    done <<<"$asking"
    if $attempted; then
      # No pod is stopped for storage that does not work.
      attempt draft "$(field folder "$volume")"
      if $attempted; then stopped+=("$volume"); fi
    else
      attempt freeze_and_copy "$(field folder "$volume")"
    fi
  done
  ((${#stopped[@]} == 0)) || copy_while_stopped "${stopped[@]}"
  remove_backup_copies
  forget_leftovers
  # Each volume counts by itself, so one that is empty or missing now loses no backup.
  apply_retention node paths,tags
}

take_backup() {
  local began
  exec 3>&1
  shopt -s inherit_errexit
  began=$(date +%s)
  # shellcheck disable=SC2034  # for save_to
  backup_time=$(date -u -d "@$began" '+%F %T')
  restic_cache=$(backup_cache)
  # restic does not sync its cache, so a power cut may have damaged it.
  [[ ! -e $BACKUP_STATE/failure ]] || rm -rf "$restic_cache/restic"
  write_lines "$BACKUP_STATE/failure" 600 "It was cut short, by a shutdown, a power cut or a lack of memory."
  on_demand=false
  if [[ -e $RUN/backup-on-demand ]]; then on_demand=true; fi
  rm -f "$RUN"/backup-{faults,on-demand}
  attempt remove_backup_copies
  if [[ $ROLE == server ]]; then attempt back_up_etcd; fi
  attempt back_up_volumes
  if [[ -s $RUN/backup-faults ]]; then
    write_file "$BACKUP_STATE/failure" <"$RUN/backup-faults"
    exit 1
  fi
  write_lines "$BACKUP_STATE/succeeded" 600 "$began"
  rm "$BACKUP_STATE/failure"
}
