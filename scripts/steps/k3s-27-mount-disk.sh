#!/bin/bash
# Mounts the data disk, after moving onto it whatever the mount would hide.
source "$BRAMBLE_LIB"

{ has_disk || compgen -G '/etc/systemd/system/*.service.d/bramble-*-disk.conf' >/dev/null; } || exit 0

[[ -n $DATA_DISK_KUBELET$(pinned KUBELET) ]] || drop_unused_gate "$KUBELET_DIR" bramble-kubelet-disk.conf
if ! has_disk; then
  drop_unused_gate "$DATA_DISK_FOLDER" bramble-data-disk.conf
  exit
fi

# For on_disk. The disk gets the node's mark before it gets any of the node's data.
mark_disk() {
  local owner
  owner=$(read_disk_mark OWNER)
  # A pinned disk is known by its UUID, even if its copy of the mark is damaged.
  if is_pinned; then owner=${owner:-$OWNER}; fi
  # Only now has the journal been replayed, so this may be more than the survey saw.
  [[ $(folder_data "$DISK") == none || $owner == "$OWNER" ]] ||
    fail "The data disk holds the data of another cluster, and was left as it is." "Run \`pulumi up\` again."
  install -d -m 700 "$DISK/$DISK_OWN"
  mark_is_damaged || same_content "$MARK" "$DISK/$DISK_OWN/mark" || write_file "$DISK/$DISK_OWN/mark" <"$MARK"
}

# For on_disk. The servers know a node by its password, so it belongs with the data.
share_password() {
  local copy=$DISK/$DISK_OWN/node-password
  if [[ ! -s $NODE_PASSWORD && -s $copy && $(folder_data "$DISK") != none ]]; then
    write_file "$NODE_PASSWORD" <"$copy"
  fi
  [[ -s $NODE_PASSWORD ]] || write_output "$NODE_PASSWORD" 600 openssl rand -hex 16
  same_content "$NODE_PASSWORD" "$copy" || write_file "$copy" <"$NODE_PASSWORD"
}

# For on_disk. The version is recorded before it runs, since it may migrate the data.
record_version() {
  [[ $(disk_version) == "$VERSION" ]] || write_file "$DISK/$DISK_OWN/version" <<<"VERSION=$VERSION"
}

# pin UUID TYPE KUBELET_FOLDER
pin() {
  local text file
  text=$(printf '%s\n' "NAME=$DATA_DISK" "UUID=$1" "TYPE=$2" "SUBVOLUME=$DATA_DISK_SUBVOLUME" \
    "OPTIONS=$DATA_DISK_OPTIONS" "FOLDER=$DATA_DISK_FOLDER" "KUBELET=$3")
  for file in "$DISK_PIN" "$DISK_PIN.spare"; do
    [[ $(text_of "$file") == "$text" ]] || write_file "$file" <<<"$text"
  done
}

pinned_drop_in() { pinned_folders | sed -e '1i[Unit]' -e 's/.*/RequiresMountsFor=&\nAssertPathIsMountPoint=&/'; }

mount_at() {
  local unit
  unit=$(mount_unit "$1")
  if ! has_mount_unit "$1"; then
    write_output "/etc/systemd/system/$unit" 644 mount_unit_text "$1"
    systemctl daemon-reload
  fi
  ! mountpoint -q "$1" || return 0
  doing "mounting the data disk at $1"
  systemctl start "$unit" ||
    fail "The data disk $(pinned NAME) could not be mounted at $1, so the node does not start." \
      "$(journalctl --boot --unit "$unit" --output cat --quiet --lines 4)" \
      "Plug the disk in, and reboot or run \`pulumi up\`."
}

if is_pinned; then
  [[ -z $DATA_DISK ]] || pin "$(pinned UUID)" "$(pinned TYPE)" "$(pinned KUBELET)"
else
  device=$(disk_device)
  uuid=$(probe "$device" UUID)
  wait_for 30 test -e "/dev/disk/by-uuid/$uuid" ||
    fail "udev has not made /dev/disk/by-uuid/$uuid for $device." "Run \`udevadm trigger\`, then \`pulumi up\` again."
  on_disk rw mark_disk
  on_disk rw share_password
  take_over "$DATA_DISK_FOLDER" . bramble-data-disk.conf
  pin "$uuid" "$(probe "$device" TYPE)" ""
fi
# The earlier bundle may know nothing of the disk, and take the service's drop-ins away.
if is_rollback; then
  write_output "/etc/systemd/system/$(cluster_unit).d/bramble-pinned-disk.conf" 644 pinned_drop_in
fi
mount_at "$(pinned FOLDER)"
on_disk rw mark_disk
on_disk rw share_password
is_rollback || on_disk rw require_version
on_disk rw record_version

if [[ -n $DATA_DISK_KUBELET && -z $(pinned KUBELET) ]]; then
  take_over "$DATA_DISK_KUBELET" "$DISK_OWN/kubelet" bramble-kubelet-disk.conf
  pin "$(pinned UUID)" "$(pinned TYPE)" "$DATA_DISK_KUBELET"
fi
[[ -z $(pinned KUBELET) ]] || mount_at "$(pinned KUBELET)"

for folder in $(pinned_folders); do remove_folder "$folder.bramble-moved"; done
