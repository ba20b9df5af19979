#!/bin/bash
# Checks the data disk, formats it if it is blank and that was asked for, and makes its subvolume.
source "$BRAMBLE_LIB"

require_tool() {
  has "$1" || fail "The data disk needs $1, which the host lacks." "Add the package that has it to \`packages\`."
}

make_subvolume() {
  if [[ -e $DISK ]]; then
    btrfs subvolume show "$DISK" >/dev/null ||
      fail "$DATA_DISK_SUBVOLUME on the data disk is not a subvolume." "Give subvol= another name."
  else
    mkdir -p "${DISK%/*}"
    btrfs subvolume create "$DISK"
  fi
}

# In a mount namespace that ends at once. A typing error must not show only when the node has stopped.
try_options() {
  local device said
  [[ -n $DATA_DISK_OPTIONS ]] || return 0
  device=$(disk_device)
  said=$(unshare --mount --propagation private \
    mount -n -t "$(probe "$device" TYPE)" -o "$DATA_DISK_OPTIONS" "$device" /tmp 2>&1) ||
    fail "nodes.$NODE_NAME.dataDisk.options: $device cannot be mounted with $DATA_DISK_OPTIONS." "$said" \
      "Correct them, and run \`pulumi up\` again."
}

has_disk || exit 0
if is_pinned && [[ $BUNDLE -ef $ACTIVE ]]; then
  # At boot the disk may still be spinning up: the next step waits for it.
  is_rollback || stop_at disk_changes
  exit
fi
stop_at disk_faults
if is_pinned; then
  [[ $DATA_DISK_OPTIONS == "$(pinned OPTIONS)" ]] || try_options
  exit
fi

device=$(disk_device)
if [[ $DATA_DISK_FORMAT == true ]] && is_blank_device "$device"; then
  require_tool "mkfs.${DATA_DISK_FILESYSTEM:-ext4}"
  "mkfs.${DATA_DISK_FILESYSTEM:-ext4}" -q "$device"
fi

if disk_brings_data && ! disk_is_ours; then
  fail "The data disk holds the data of another cluster or node, and was left as it is." \
    "To erase it, set nodes.$NODE_NAME.wipe: true and run \`pulumi up\`."
fi

if [[ -n $DATA_DISK_SUBVOLUME ]]; then
  require_tool btrfs
  on_disk rw make_subvolume
fi
try_options
