#!/bin/bash
# Formats the data disk, if it is blank and `format` is set.
# Also runs at staging.
source "$BRAMBLE_LIB"

[[ -n $DATA_DISK && $DATA_DISK_FORMAT == true ]] || exit 0
if is_pinned; then exit 0; fi

device=$(disk_device)
if is_blank_device "$device"; then
  require_disk_program "mkfs.${DATA_DISK_FILESYSTEM:-ext4}"
  doing "formatting $device as ${DATA_DISK_FILESYSTEM:-ext4}"
  "mkfs.${DATA_DISK_FILESYSTEM:-ext4}" -q "$device"
fi
