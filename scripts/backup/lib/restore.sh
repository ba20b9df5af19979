# shellcheck shell=bash
# Bringing a node's volumes back. The kubelet is not started before this has finished, so no pod sees a half volume.

# Whether the node is about to join for the first time on this host. A re-imaged card may find its data on a data disk.
awaits_volumes() { ! cluster_running && { ! cluster_installed || [[ $(cluster_data) == none ]]; }; }

# restic_is_at_least 0.MINOR
restic_is_at_least() { printf '%s\n' "$1" "$(restic version | cut -d' ' -f2)" | sort -CV; }

# gather VOLUME BACKUP: fills $RESTORED in the volume, whole or not at all.
gather() {
  local id stored work existing end said options=()
  id=$(field id "$2") stored=$(field path "$2")
  work=$1/$RESTORING/$id
  existing=$(nearest_folder "$1")
  (umask 077 && mkdir -p "$work")
  # From 0.17 on, restic checks the files that an interrupted restore has left, and goes on from there.
  if restic_is_at_least 0.17; then remove_except "$1/$RESTORING" "$work"; else remove_except "$1/$RESTORING"; fi
  if restic_is_at_least 0.15; then options+=(--sparse); fi
  said=$(restic_in node restore --no-lock --quiet "${options[@]}" --target "$work" "$id" 2>&1) ||
    fail "restic could not restore $1:" "$(tail -n 4 <<<"$said" | cut -c 1-300)" \
      "Check that its disk has room and that the repository answers, and run \`pulumi up\` again."
  # The folders above the volume, where they had to be made. local-path shuts other users out of its own.
  for ((end = ${#1}; end > ${#existing}; end--)); do
    [[ ${1:end:1} == / && -d $work${1:0:end} ]] || continue
    chown --reference "$work${1:0:end}" "${1:0:end}"
    chmod --reference "$work${1:0:end}" "${1:0:end}"
  done
  sync -f "$work"
  mv -T "$work$stored" "$1/$RESTORED"
  sync "$1"
}

# unpack_restored VOLUME. The volume may be a mount point, so the files move into it, and it is not itself replaced.
unpack_restored() {
  local entry target
  rm -rf "${1:?}/$RESTORING"
  for entry in "$1/$RESTORED"/{*,.[!.]*,..?*}; do
    target=$1/${entry##*/}
    if holds_data "$target"; then
      fail "$target holds data that was not there when the restore began, and was left as it is. The backup's whole copy is $entry." \
        "Move the one that you do not want out of the volume, and run \`pulumi up\` again."
    fi
    if [[ -e $target ]] && ! find "$target" -depth -type d -delete 2>/dev/null; then
      # It has a mount in it, onto which nothing can be renamed.
      cp -aT "$entry" "$target"
      sync -f "$target"
      rm -rf "$entry"
    else
      mv -T "$entry" "$target"
    fi
  done
  # It is empty now, so this copies only its owner, mode and attributes.
  cp -aT "$1/$RESTORED" "$1"
  sync -f "$1"
  rmdir "$1/$RESTORED"
}

# restore_volume VOLUME_AS_JSON
restore_volume() {
  local volume backup newest lacks=''
  volume=$(realpath -m "$(field path "$1")")
  backup=$(latest_of "$(field folder "$1")")
  if [[ ! -d $volume/$RESTORED || -L $volume/$RESTORED ]]; then
    [[ -n $backup ]] || return 0
    if holds_data "$volume"; then
      doing "leaving $volume as it is, since it holds data"
      return
    fi
    if [[ -n $(field ownDisk "$backup") && ! -d $volume/$RESTORING && $(mount_point_of "$volume") == / ]]; then
      fail "The volume $volume was on a disk of its own, which is not mounted now." \
        "Mount the disk, and run \`pulumi up\` again. To restore onto the root disk instead, first run \`sudo mkdir -p $(printf %q "$volume/$RESTORING")\` on the host."
    fi
    [[ -n $(field whole "$backup") ]] || lacks=", which lacks files that could not be read then"
    doing "restoring $volume from the backup of $(field time "$backup") UTC$lacks"
    newest=$(jq -r --arg path "$(field path "$backup")" 'map(select(.kind == "volume" and .path == $path)) | last.time' <<<"$backups")
    [[ $newest == "$(field time "$backup")" ]] ||
      doing "passing over its backup of $newest UTC, which lacks files. Plain restic can still take files from that"
    gather "$volume" "$backup"
  fi
  unpack_restored "$volume"
}

restore_volumes() {
  local all list found volume volumes
  require_repository node
  restic_cache=$(backup_cache)
  # It may be from before a power cut.
  rm -rf "$restic_cache"
  all=$(backups_in node)
  backups=$(backups_until "${BACKUP_UNTIL:-}" <<<"$all")
  list=$(jq -r 'map(select(.kind == "list")) | last.id // empty' <<<"$backups")
  if [[ -z $list ]]; then
    [[ $all != *'"kind":"volume"'* ]] || fail "This node's volumes have backups, but none from ${BACKUP_UNTIL:-} or earlier." \
      "Name a later time in restore.backup, or take it out for the latest backup. Then run \`pulumi up\` again."
    return
  fi
  found=$(restic_in node dump --no-lock "$list" /volumes.json | jq -c '.[]')
  while IFS= read -r volume; do
    doing "leaving $volume out, since it had been deleted or skipped by the time of the backup"
  done < <(printf '%s\n' "$backups" "$found" | jq -r --slurp '(.[0] | map(select(.kind == "volume").path) | unique) - [.[1:][].folder] | .[]')
  [[ -n $found ]] || return 0
  mapfile -t volumes <<<"$found"
  for volume in "${volumes[@]}"; do restore_volume "$volume"; done
}
