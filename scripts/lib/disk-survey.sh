# shellcheck shell=bash
# What the survey says of the filesystems that a node's data is on, or would be. components/features/data-disk judges it.

filesystem_at() {
  local nearest
  find_nearest "$1"
  mount_columns FSTYPE "$nearest"
}

# For on_disk.
report_disk_content() {
  local data needed=0
  data=$(folder_data "$DISK")
  fact diskData "$data"
  fact rootData "$(root_data)"
  flag diskMarked test -f "$DISK/$DISK_OWN/mark"
  flag diskIsOurs test "$(read_disk_mark OWNER)" = "$OWNER"
  fact diskNode "$(read_disk_mark NODE_NAME)"
  fact diskVersion "$(disk_version)"
  flag diskHalfMoved test -e "$DISK/$DISK_OWN/moving"
  flag diskOriginalRenamed test -d "$DATA_DISK_FOLDER.bramble-moved"
  cluster_folders | facts diskOwnFolders
  clashing_names | facts diskClashes
  [[ $data != none ]] || needed=$(mebibytes_to_move)
  fact diskNeededMiB "$needed"
  fact diskFreeMiB "$(mebibytes_free)"
}

# report_disk_device DEVICE
report_disk_device() {
  local type kinds program content problem=''
  type=$(probe "$1" TYPE)
  kinds=$(signatures "$1" 2>&1) || kinds="nothing that can be read ($kinds)"
  flag diskBlank is_blank_device "$1"
  fact diskType "$type"
  fact diskSignatures "$kinds"
  fact diskCopies "$([[ -z $type ]] || count_copies "$1")"
  flag diskHoldsRoot holds_root "$1"
  begin_lists diskPrograms
  for program in mkfs.{ext4,xfs,btrfs} btrfs; do
    if has "$program"; then fact diskPrograms "$program"; fi
  done
  if [[ $type == @(ext4|xfs|btrfs) ]]; then
    if content=$(on_disk ro report_disk_content 2>&1); then
      echo "$content"
    else
      problem=$(sed '/^::fact /d' <<<"$content")
      problem=${problem:-no reason was given.}
    fi
  fi
  fact diskProblem "$problem"
}

# The pin, the folders that the disk is to cover, and the devices that the config names.
report_disk_place() {
  local key folder device
  for key in NAME UUID SUBVOLUME FOLDER KUBELET; do echo "$key=$(pinned "$key")"; done | facts diskPin
  flag diskPinAttached test -n "$(! is_pinned || disk_device)"
  for folder in "$DATA_DISK_FOLDER" ${DATA_DISK_KUBELET:+"$DATA_DISK_KUBELET"}; do
    printf '%s\t' "$folder" "$(realpath -m "$folder")"
    if mountpoint -q "$folder"; then findmnt -no SOURCE --mountpoint "$folder" | tail -n 1; else echo; fi
  done | facts diskFolders
  mounts_under "$DATA_DISK_FOLDER" | facts diskMountsInside
  begin_lists diskDevices diskAlternatives
  for device; do fact diskDevices "$device $(probe "$device" UUID)"; done
  (($# > 0)) || run_blkid --cache-file /dev/null --match-tag LABEL --match-tag UUID | facts diskAlternatives
}

survey_data_disk() {
  local -a devices=()
  fact rootFilesystem "$(filesystem_at "$STATE")"
  fact imageFilesystem "$(filesystem_at "$(image_folder "$DATA_DISK_FOLDER")")"
  flag diskPinned is_pinned
  has_disk || return 0
  [[ -z $DATA_DISK ]] || mapfile -t devices < <(devices_named "$DATA_DISK")
  report_disk_place "${devices[@]}"
  if ! is_pinned && ((${#devices[@]} > 0)); then report_disk_device "${devices[0]}"; fi
}
