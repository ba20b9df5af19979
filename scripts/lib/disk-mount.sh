# shellcheck shell=bash
# The data disk's mount units. They are made here, from the pin, since only the host knows the UUID.

mount_unit() { systemd-escape --path --suffix=mount "$1"; }

# The folders that the disk covers, the data folder first.
pinned_folders() { pinned FOLDER && pinned KUBELET | sed '/^$/d'; }

# Nothing but the cluster's service wants these units, and with nofail no boot waits for them.
mount_unit_text() {
  local options
  options=$(pinned OPTIONS)
  printf '%s\n' '[Unit]' "Description=Data disk at $1"
  if [[ $1 == "$(pinned FOLDER)" ]]; then
    printf '%s\n' '' '[Mount]' "What=/dev/disk/by-uuid/$(pinned UUID)" "Where=$1" "Type=$(pinned TYPE)" \
      "Options=${options:+$options,}nofail"
  else
    printf '%s\n' "RequiresMountsFor=$(pinned FOLDER)" '' '[Mount]' "What=$(pinned FOLDER)/$DISK_OWN/kubelet" \
      "Where=$1" Type=none Options=bind,nofail
  fi
}

has_mount_unit() { [[ $(text_of "/etc/systemd/system/$(mount_unit "$1")") == "$(mount_unit_text "$1")" ]]; }

drift_data_disk() {
  local folder
  [[ -e $DISK_PIN || -e $DISK_PIN.spare ]] || return 0
  if is_pinned && [[ ! -s $DISK_PIN ]]; then echo "$DISK_PIN is damaged"; fi
  for folder in $(pinned_folders); do
    has_mount_unit "$folder" || echo "$(mount_unit "$folder") was changed"
    mountpoint -q "$folder" || echo "the data disk is not mounted at $folder"
  done
}

# Mounts the disk so that an uninstall reaches the node's data. If the disk is gone, the uninstall goes on without it.
mount_disk_if_present() {
  local folder
  is_pinned && [[ -n $(disk_device) ]] || return 0
  for folder in $(pinned_folders); do
    systemctl start "$(mount_unit "$folder")" ||
      note "warning: the data disk could not be mounted at $folder, so the node's data stays on it. See \`journalctl -u $(mount_unit "$folder")\`."
  done
}

unmount_disk_at() {
  local unit folder=$1
  unit=$(mount_unit "$folder")
  if mountpoint -q "$folder"; then
    # The containers were killed a moment ago, and may not have let go yet. Only the last try says why it fails.
    wait_for 30 umount "$folder" 2>/dev/null || umount "$folder" || fail "The data disk at $folder is still in use." \
      "End what \`fuser -vm $folder\` lists, and try again."
  fi
  stop_units "$unit"
  forget_failures "$unit"
  rm -f "/etc/systemd/system/$unit"
  remove_if_empty "$folder"
}

undo_data_disk() {
  local kind
  for kind in data kubelet pinned; do remove_drop_in "bramble-$kind-disk.conf"; done
  is_pinned || return 0
  [[ -z $(pinned KUBELET) ]] || unmount_disk_at "$(pinned KUBELET)"
  remove_folder "$(pinned FOLDER)/$DISK_OWN"
  unmount_disk_at "$(pinned FOLDER)"
  remove_if_empty "${DEFAULT_DATA_DIR%/*}"
  rm -f "$DISK_PIN" "$DISK_PIN.spare"
}
