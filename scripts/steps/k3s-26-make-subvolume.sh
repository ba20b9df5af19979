#!/bin/bash
# Makes the btrfs subvolume that the data disk's options name, if it is missing.
# Also runs at staging.
source "$BRAMBLE_LIB"

[[ -n $DATA_DISK_SUBVOLUME ]] || exit 0
if is_pinned; then exit 0; fi

make_subvolume() {
  if [[ -e $DISK ]]; then
    btrfs subvolume show "$DISK" >/dev/null ||
      fail "$DATA_DISK_SUBVOLUME on the data disk is not a subvolume." "Give subvol= another name."
  else
    doing "making the subvolume $DATA_DISK_SUBVOLUME"
    mkdir -p "${DISK%/*}"
    btrfs subvolume create "$DISK"
  fi
}

require_disk_program btrfs
on_disk rw make_subvolume
