# shellcheck shell=bash
# Whether the host's file systems can take the node's files. Nothing here writes, so a worn card is no worse for it.

# Lines of "purpose folder", for each folder that the node writes to.
written_folders() {
  printf '%s\n' "state $STATE" "state $RUN" "release $STATE/releases" "config /etc/systemd/system"
  [[ -n ${DATA_DIR:-} && $ROLE != @(loadbalancer|bootserver) ]] || return 0
  printf '%s\n' "config $ETC" "programs $(program_folder)" "data $DATA_DIR"
  if runs_pods; then printf '%s\n' "images $(image_folder "$DATA_DIR")" "kubelet $KUBELET_DIR"; fi
}

# find_nearest FOLDER: sets `nearest` to the folder, or else to the nearest one above it that exists.
find_nearest() {
  nearest=$1
  while [[ -n $nearest && ! -e $nearest ]]; do nearest=${nearest%/*}; done
  nearest=${nearest:-/}
}

nearest_folder() {
  local nearest
  find_nearest "$1"
  echo "$nearest"
}

# mount_columns COLUMNS PATH: prints those columns of findmnt for the mount that holds the path. Of mounts that cover each
# other, that is the last.
mount_columns() {
  local mounts
  mounts=$(findmnt --noheadings --raw --nofsroot --output "$1" --target "$2") || return
  echo "${mounts##*$'\n'}"
}

# find_mount_id PATH: sets `mount_id` to the kernel's number for the mount that holds the path. It opens the path, and
# reads what /proc says of that descriptor, which starts no process.
find_mount_id() {
  local name
  while read -r name mount_id; do [[ $name != mnt_id: ]] || return 0; done 3<"$1" </proc/self/fdinfo/3
  return 1
}

# After an error, ext4 says ro, or since Linux 6.15 emergency_ro or shutdown.
refuses_writes() { [[ ,$1, == *,@(ro|emergency_ro|shutdown),* ]]; }

# Prints why a folder of the node cannot be written to, for the first such folder.
unwritable_folder() {
  local _ folder options space
  while read -r _ folder; do
    folder=$(nearest_folder "$folder")
    space=$(stat -f "$folder" 2>&1) || { echo "$space" && return; }
    options=$(mount_columns OPTIONS "$folder") || options=
    if refuses_writes "$options"; then
      echo "$folder is on a read-only file system"
      return
    fi
  done <<<"$(written_folders)"
}

# report_device MAJOR:MINOR SOURCE: whether it is on an SD card, and the errors that the kernel has had with it.
report_device() {
  local name names errors
  [[ -b $2 ]] || return 0
  # The partition and the disk, also beneath LVM or encryption.
  names=$(lsblk --noheadings --raw --inverse --output KNAME "$2" 2>&1) || {
    fact storageErrors "$1 lsblk could not tell which disk holds it: $names"
    return
  }
  for name in $names; do
    [[ ! $name =~ ^mmcblk[0-9]+$ ]] || fact storageCards "$1"
    errors=$(text_of "/sys/fs/ext4/$name/errors_count")
    ((${errors:-0} == 0)) || fact storageErrors "$1 ext4 has counted $errors errors on $name"
    errors=$(grep -c " error, dev $name," <<<"$kernel_errors") || continue
    fact storageErrors "$1 the kernel has logged $errors I/O errors on $name since the boot"
  done
}

# Takes the lines of written_folders, and fills `spaces` with the blocks and inodes of each nearest folder. It reports
# those that it cannot measure.
measure_spaces() {
  local _ folder nearest line
  local -a paths=()
  while read -r _ folder; do
    find_nearest "$folder"
    paths+=("$nearest")
  done
  while IFS= read -r line; do
    if [[ $line == [0-9]*:/* ]]; then spaces[${line#*:}]=${line%%:*}; else fact storageUnreadable "$line"; fi
  done <<<"$(stat -f -c '%b %f %a %S %c %d:%n' "${paths[@]}" 2>&1)"
}

survey_storage() {
  local purpose folder folders nearest mount_id blocks free available size inodes free_inodes device options source access
  local kernel_errors=
  local -A spaces=() mounts=() reported=()
  begin_lists storage storageErrors storageUnreadable storageCards
  # A container's kernel log is another machine's. A host without dmesg goes by its mounts and by ext4 alone.
  if has dmesg && ! in_container; then kernel_errors=$(dmesg --level=err,crit | tail -n 200); fi
  folders=$(written_folders)
  measure_spaces <<<"$folders"
  while read -r purpose folder; do
    find_nearest "$folder"
    [[ -n ${spaces[$nearest]:-} ]] || continue
    read -r blocks free available size inodes free_inodes <<<"${spaces[$nearest]}"
    # Most folders share a mount, and findmnt is slow on a node with many pods.
    find_mount_id "$nearest" || mount_id=$nearest
    [[ -n ${mounts[$mount_id]:-} ]] || mounts[$mount_id]=$(mount_columns MAJ:MIN,OPTIONS,SOURCE "$nearest")
    read -r device options source <<<"${mounts[$mount_id]}"
    # A total of 0 means no limit, as for the inodes of btrfs.
    free=$((free * size / 1024)) available=$((available * size / 1024))
    ((blocks > 0)) || free=Infinity available=Infinity
    ((inodes > 0)) || free_inodes=Infinity
    if refuses_writes "$options"; then access=ro; else access=rw; fi
    fact storage "$purpose $device $access $free $available $free_inodes $folder"
    [[ -n ${reported[$device]:-} ]] || report_device "$device" "$source"
    reported[$device]=true
  done <<<"$folders"
  folder=$(release_folder) size=
  [[ ! -d $folder ]] || size=$(du -sk "$folder") || true
  fact releaseHeld "${size%%$'\t'*}"
}

# fail_to_write FILE
fail_to_write() {
  local folder
  folder=$(nearest_folder "$(realpath -m "$1")")
  fail "Could not write $(realpath -m "$1"). Its file system has:" "$(df -h --output=avail,iavail,target "$folder" 2>&1)" \
    "Make room there, or replace the card if it has turned read-only. Then run \`pulumi up\` again."
}
