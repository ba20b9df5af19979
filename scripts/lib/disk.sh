# shellcheck shell=bash
# Finding the data disk, and seeing into it whether or not it is mounted.
# The pin is a file that records the filesystem that the node's data went to. From then on the pin decides where the
# data is, and not the config, so that neither an edit nor a changed drive letter makes the node look blank.

export DISK_PIN=$STATE/data-disk
# Bramble's own folder at the top of the disk.
export DISK_OWN=.bramble

is_pinned() { [[ -f $DISK_PIN ]]; }

# The pin has a spare copy, because a node that loses it can no longer find its data.
pinned() {
  if [[ -s $DISK_PIN ]]; then setting "$DISK_PIN" "$1"; else setting "$DISK_PIN.spare" "$1"; fi
}

require_disk_program() {
  has "$1" || fail "The data disk needs $1, which the host lacks." "Add the package that has it to \`packages\`."
}

has_disk() { is_pinned || [[ -n ${DATA_DISK:-} ]]; }

disk_name() {
  if is_pinned; then echo "UUID=$(pinned UUID)"; else echo "$DATA_DISK"; fi
}

disk_subvolume() {
  if is_pinned; then pinned SUBVOLUME; else echo "$DATA_DISK_SUBVOLUME"; fi
}

# blkid's status is 2 when it finds nothing, which is an answer.
run_blkid() { blkid "$@" || (($? == 2)); }

# devices_named UUID=...|LABEL=...|PATH. Without blkid's cache, which a survey may not write.
devices_named() {
  if [[ $1 != /* ]]; then
    run_blkid --cache-file /dev/null --match-token "${1%%=*}=\"${1#*=}\"" --output device
  elif [[ -b $1 ]]; then
    realpath "$1"
  fi
}

disk_device() { devices_named "$(disk_name)" | sed -n 1p; }

# probe DEVICE TAG
# A device with several signatures, for which blkid's status is 8, has no one type or UUID.
probe() { run_blkid --probe --match-tag "$2" --output value "$1" || (($? == 8)); }

# What is on a device: every filesystem, RAID or partition table signature, the spare copies too.
signatures() { wipefs --no-act --noheadings --output TYPE "$1" | sort -u | paste -sd' '; }

# A device that cannot be read shows no signature either.
is_blank_device() {
  local kinds
  [[ $(head -c 1048576 "$1" | wc -c) == 1048576 ]] && kinds=$(signatures "$1") && [[ -z $kinds ]]
}

# on_disk ro|rw COMMAND...: runs COMMAND with $DISK set to the top of the disk, or to its subvolume, which may not exist
# yet. If the node does not have the disk mounted, it is mounted in a private namespace that ends with COMMAND.
on_disk() {
  if is_pinned && mountpoint -q "$(pinned FOLDER)"; then
    DISK=$(pinned FOLDER) "${@:2}"
  else
    unshare --mount --propagation private bash -euo pipefail -O nullglob \
      <(declare -f && echo 'mount_privately "$@"') "$@"
  fi
}

mount_privately() {
  local device type subvolume options=$1 top=/tmp/disk
  device=$(disk_device)
  [[ -n $device ]] || fail "There is no $(disk_name)."
  type=$(probe "$device" TYPE)
  subvolume=$(disk_subvolume)
  # Even a read-only mount replays the journal, and so writes, unless it is told not to.
  case $1,$type in
    ro,ext4) options+=,noload ;;
    ro,xfs) options+=,norecovery ;;
    ro,btrfs) options+=,rescue=nologreplay ;;
    rw,ext4 | rw,xfs | rw,btrfs) ;;
    *) fail "$device holds no ext4, XFS or btrfs." ;;
  esac
  # A filesystem that is in use has nothing to replay, and can be mounted again only as it is.
  if [[ $1 == ro ]] && findmnt --source "$device" --options rw >/dev/null; then options=rw; fi
  mount -n -t tmpfs tmpfs /tmp
  mkdir "$top"
  mount -n -t "$type" -o "$options${subvolume:+,subvolid=5}" "$device" "$top"
  [[ $1 == rw ]] || mount -n -o remount,bind,ro "$top"
  DISK=$top${subvolume:+/$subvolume} "${@:2}"
}

# As cluster_data, but for the data disk alone. If it prints unknown, standard error says why.
disk_data() {
  local device
  has_disk || { echo none && return; }
  device=$(disk_device)
  if [[ -n $device ]] && is_blank_device "$device"; then
    echo none
  else
    on_disk ro in_disk folder_data || echo unknown
  fi
}

# in_disk COMMAND...: for on_disk, to give $DISK to a COMMAND that takes a folder.
in_disk() { "$@" "$DISK"; }

read_disk_mark() { setting "$DISK/$DISK_OWN/mark" "$1"; }
disk_mark() { on_disk ro read_disk_mark "$1"; }

# For on_disk.
disk_version() { setting "$DISK/$DISK_OWN/version" VERSION; }

# Whether a disk that the node does not use yet comes with a node's data.
disk_brings_data() { has_disk && ! is_pinned && [[ $(disk_data) != @(none|unknown) ]]; }

# For on_disk. As an uninstall does, it keeps volumes, snapshots and whatever else is there.
erase_disk() {
  DATA_DIR=$DISK VOLUME_DIR='' SNAPSHOT_DIR='' remove_data
  remove_folder "$DISK/$DISK_OWN"
}
