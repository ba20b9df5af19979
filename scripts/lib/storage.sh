# shellcheck shell=bash
# Whether the host's file systems can take the node's files. Nothing here writes, so a worn card is no worse for it.

# Lines of "purpose folder", for each folder that the node writes to.
written_folders() {
  printf '%s\n' "state $STATE" "state $RUN" "release $STATE/releases" "config /etc/systemd/system"
  [[ -n ${DATA_DIR:-} && $ROLE != @(loadbalancer|bootserver) ]] || return 0
  printf '%s\n' "config $ETC" "programs $(program_folder)" "data $DATA_DIR"
  if runs_pods; then printf '%s\n' "images $(image_folder "$DATA_DIR")" "kubelet $KUBELET_DIR"; fi
}

# The folder, or else the nearest one above it that exists.
nearest_folder() {
  local path=$1
  while [[ -n $path && ! -e $path ]]; do path=${path%/*}; done
  echo "${path:-/}"
}

# Prints "major:minor options source" of the mount that holds a path.
mount_of() { findmnt --noheadings --raw --nofsroot --output MAJ:MIN,OPTIONS,SOURCE --target "$1" | tail -n 1; }

# After an error, ext4 says ro, or since Linux 6.15 emergency_ro or shutdown.
refuses_writes() { [[ ,$1, == *,@(ro|emergency_ro|shutdown),* ]]; }

# Prints why a folder of the node cannot be written to, for the first such folder.
unwritable_folder() {
  local _ folder options space
  while read -r _ folder; do
    folder=$(nearest_folder "$folder")
    space=$(stat -f "$folder" 2>&1) || { echo "$space" && return; }
    read -r _ options _ <<<"$(mount_of "$folder")"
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

survey_storage() {
  local purpose folder path space blocks free available size inodes free_inodes device options source access kernel_errors=
  local -A reported=()
  begin_lists storage storageErrors storageUnreadable storageCards
  # A container's kernel log is another machine's. A host without dmesg goes by its mounts and by ext4 alone.
  if has dmesg && ! in_container; then kernel_errors=$(dmesg --level=err,crit | tail -n 200); fi
  while read -r purpose folder; do
    path=$(nearest_folder "$folder")
    if ! space=$(stat -f -c '%b %f %a %S %c %d' "$path" 2>&1); then
      fact storageUnreadable "$space"
      continue
    fi
    read -r blocks free available size inodes free_inodes <<<"$space"
    read -r device options source <<<"$(mount_of "$path")"
    # A total of 0 means no limit, as for the inodes of btrfs.
    free=$((free * size / 1024)) available=$((available * size / 1024))
    ((blocks > 0)) || free=Infinity available=Infinity
    ((inodes > 0)) || free_inodes=Infinity
    if refuses_writes "$options"; then access=ro; else access=rw; fi
    fact storage "$purpose $device $access $free $available $free_inodes $folder"
    [[ -n ${reported[$device]:-} ]] || report_device "$device" "$source"
    reported[$device]=true
  done <<<"$(written_folders)"
  fact releaseHeld "$([[ ! -d $(release_folder) ]] || du -sk "$(release_folder)" | cut -f1)"
}

# fail_to_write FILE
fail_to_write() {
  local folder
  folder=$(nearest_folder "$(realpath -m "$1")")
  fail "Could not write $(realpath -m "$1"). Its file system has:" "$(df -h --output=avail,iavail,target "$folder" 2>&1)" \
    "Make room there, or replace the card if it has turned read-only. Then run \`pulumi up\` again."
}
