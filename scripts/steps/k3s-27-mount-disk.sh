#!/bin/bash
# Mounts the data disk, after moving onto it whatever the mount would hide.
#
# A move survives a power cut at any point. The drop-in that keeps the service from starting without the
# mount goes in first; the folder stays the original until it is renamed; the next run does the rest.
source "$BRAMBLE_LIB"

# It may stop the node, so not at staging.
[[ -n $DATA_DISK && $BUNDLE -ef $ACTIVE ]] || exit 0

stop_node() {
  require_spare
  [[ $(card_data) == none ]] || stop_containers
}

# For on_disk. The disk knows its node before it holds any of its data.
mark_disk() {
  # Only now has the journal been replayed, so this may be more than the survey saw.
  [[ $(folder_data "$DISK") == none || $(read_disk_mark OWNER) == "$OWNER" ]] ||
    fail "The data disk holds the data of another cluster, and was left as it is." "Run \`pulumi up\` again."
  install -d -m 700 "$DISK/$DISK_OWN"
  same_content "$MARK" "$DISK/$DISK_OWN/mark" || write_file "$DISK/$DISK_OWN/mark" <"$MARK"
}

# For on_disk. The servers know a node by its password, so it belongs with the data.
share_password() {
  local copy=$DISK/$DISK_OWN/node-password
  if [[ ! -s $NODE_PASSWORD && -s $copy && $(folder_data "$DISK") != none ]]; then
    write_file "$NODE_PASSWORD" <"$copy"
  fi
  [[ -s $NODE_PASSWORD ]] || openssl rand -hex 16 | write_file "$NODE_PASSWORD"
  same_content "$NODE_PASSWORD" "$copy" || write_file "$copy" <"$NODE_PASSWORD"
}

# For on_disk. move_folder FOLDER PLACE_ON_DISK
move_folder() {
  local name target=$DISK/$2 moving=$DISK/$DISK_OWN/moving
  mkdir -p "$target"
  if ! is_empty_folder "$1"; then
    [[ -z $(mounts_under "$1") ]] || fail "$(mounts_under "$1" | paste -sd' ') is mounted inside $1." "Unmount it."
    if [[ $2 != . ]]; then
      remove_except "$target"
    elif [[ $(card_data) != none ]]; then
      # Files of an earlier attempt that the node has since deleted must not come back.
      for name in $(cluster_folders); do remove_folder "$DISK/$name" "$DISK"/server/db/snapshots*; done
      write_file "$moving" </dev/null
    elif [[ $(folder_data "$DISK") != none ]]; then
      # The disk's node is whole, and only strays lie on the card: they must not overwrite it.
      target=$(mktemp -d "$DISK/from-card-XXXXXX")
    fi
    find "$1" -mindepth 1 -maxdepth 1 -exec cp -a -t "$target" {} +
    sync -f "$target"
    mv -T "$1" "$1.bramble-moved"
    sync "${1%/*}"
  fi
  rm -f "$moving"
}

# take_over FOLDER PLACE_ON_DISK DROP_IN
take_over() {
  local gate
  gate=/etc/systemd/system/$(cluster_unit).d/$3
  is_empty_folder "$1" || stop_node
  write_file "$gate" 644 <"$BUNDLE/root$gate"
  systemctl daemon-reload
  # In the background, because a function that is tested in the foreground runs on past its errors.
  on_disk rw move_folder "$1" "$2" &
  wait $! && return
  if [[ ! -e $1.bramble-moved ]]; then
    rm "$gate"
    systemctl daemon-reload
    [[ $(card_data) == none ]] || resume_cluster || true
  fi
  fail "$1 could not be moved to the data disk. Nothing was lost." "Mend the cause, and run \`pulumi up\` again."
}

# pin UUID TYPE KUBELET_FOLDER
pin() {
  local text
  text=$(printf '%s\n' "NAME=$DATA_DISK" "UUID=$1" "TYPE=$2" "SUBVOLUME=$DATA_DISK_SUBVOLUME" \
    "OPTIONS=$DATA_DISK_OPTIONS" "FOLDER=$DATA_DISK_FOLDER" "KUBELET=$3")
  [[ $(cat "$DISK_PIN" 2>/dev/null) == "$text" ]] || write_file "$DISK_PIN" <<<"$text"
}

mount_at() {
  local unit
  unit=$(mount_unit "$1")
  if ! has_mount_unit "$1"; then
    mount_unit_text "$1" | write_file "/etc/systemd/system/$unit" 644
    systemctl daemon-reload
  fi
  mountpoint -q "$1" || systemctl start "$unit" ||
    fail "The data disk $DATA_DISK could not be mounted at $1, so the node does not start." \
      "$(journalctl --boot --unit "$unit" --output cat --quiet --lines 4)" \
      "Plug the disk in, and reboot or run \`pulumi up\`."
}

if is_pinned; then
  pin "$(pinned UUID)" "$(pinned TYPE)" "$(pinned KUBELET)"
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
mount_at "$DATA_DISK_FOLDER"
on_disk rw mark_disk
on_disk rw share_password

if [[ -n $DATA_DISK_KUBELET ]]; then
  if [[ -z $(pinned KUBELET) ]]; then
    take_over "$DATA_DISK_KUBELET" "$DISK_OWN/kubelet" bramble-kubelet-disk.conf
    pin "$(pinned UUID)" "$(pinned TYPE)" "$DATA_DISK_KUBELET"
  fi
  mount_at "$DATA_DISK_KUBELET"
fi

for folder in $(pinned_folders); do remove_folder "$folder.bramble-moved"; done
