#!/bin/bash
# Puts what the data disk does not hold on a tmpfs. Neither etcd nor overlayfs can live on NFS or on an overlay.
source "$BRAMBLE_LIB"

mount_memory() {
  if mountpoint -q "$1"; then
    [[ $(findmnt -no FSTYPE --mountpoint "$1") == tmpfs ]] || fail "Something that is no tmpfs is mounted at $1." \
      "Take it out of the image's fstab. To keep data on a disk, set netboot.candidateDisk or netboot.agentDisk."
    return
  fi
  mkdir -p "$1"
  mount -t tmpfs -o "size=$TMPFS_SIZE,mode=755" bramble "$1"
}

if ! has_disk; then
  # Airgap images that are baked into the root would be hidden.
  baked=$STATE/baked-images
  if ! mountpoint -q "$DATA_DIR" && [[ -d $DATA_DIR/agent/images ]] && ! mountpoint -q "$baked"; then
    mkdir -p "$baked"
    mount --bind --make-private "$DATA_DIR/agent/images" "$baked"
  fi
  mount_memory "$DATA_DIR"
  for archive in "$baked"/*; do
    mkdir -p "$DATA_DIR/agent/images"
    ln -sf "$archive" "$DATA_DIR/agent/images/"
  done
fi
# A boot server's image keeps k3s's airgap images here, where no data disk hides them.
for archive in /usr/share/bramble/images/*; do
  mkdir -p "$DATA_DIR/agent/images"
  ln -sf "$archive" "$DATA_DIR/agent/images/"
done
[[ -n $DATA_DISK_KUBELET ]] || mount_memory "$KUBELET_DIR"
