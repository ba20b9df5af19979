# shellcheck shell=bash
# Copying a volume as it was at one moment, from a btrfs snapshot.

# subvolume_of FOLDER: prints the top of its subvolume, which always has inode 256. False if that is not mounted.
subvolume_of() {
  local folder=$1
  until [[ $(stat -c %i "$folder") == 256 ]]; do
    ! mountpoint -q "$folder" || return 1
    folder=$(dirname "$folder")
  done
  echo "$folder"
}

# freeze VOLUME: prints where the volume's files lie in a new, read-only snapshot. Prints nothing if there can be none.
freeze() {
  local subvolume place snapshot
  [[ $(filesystem_at "$1") == btrfs ]] || return 0
  # A snapshot has an empty folder in place of each subvolume or mount inside it.
  if [[ -n $(mounts_under "$1") || -n $(find "$1" -mindepth 1 -type d -inum 256 -print -quit) ]]; then
    tell "$1 is copied live, since it has a subvolume or a mount in it"
    return
  fi
  if subvolume=$(subvolume_of "$1"); then
    place=$subvolume
    # Where it can be, the snapshot is out of the pod's sight.
    if [[ $place == "$1" && $(mount_point_of "$1") != "$1" ]]; then place=$(dirname "$1"); fi
    snapshot=${place%/}/.bramble-backup-$(openssl rand -hex 4)
    echo "$snapshot" >>"$BACKUP_STATE/btrfs-snapshots"
    sync -d "$BACKUP_STATE/btrfs-snapshots"
    if btrfs subvolume snapshot -r "$subvolume" "$snapshot" >/dev/null; then
      echo "$snapshot${1#"${subvolume%/}"}"
      return
    fi
  fi
  tell "$1 is copied live, since btrfs could take no snapshot of it"
}
