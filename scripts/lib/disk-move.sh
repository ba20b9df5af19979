# shellcheck shell=bash
# Moving a folder from the root disk to the data disk.
#
# A move survives a power cut at any point. The drop-in that keeps the service from starting without the
# mount goes in first; the folder stays the original until it is renamed; the next run does the rest.

# rename_into FROM TO. A volume goes as a whole, and whatever is in the way is set aside as NAME.~1~.
rename_into() {
  local path target
  for path in "$1"/* "$1"/.[!.]* "$1"/..?*; do
    target=$2/${path##*/}
    if [[ -d $path && ! -L $path && -d $target && ${path##*/} != pvc-* ]]; then
      chmod --reference="$path" "$target"
      rename_into "$path" "$target"
    else
      mv -T --backup=numbered "$path" "$target"
    fi
  done
}

# For on_disk.
drop_copy() { remove_folder "$DISK/$DISK_OWN/incoming"; }

# For on_disk. move_folder FOLDER PLACE_ON_DISK
move_folder() {
  local name target=$DISK/$2 incoming=$DISK/$DISK_OWN/incoming moving=$DISK/$DISK_OWN/moving
  mkdir -p "$target"
  # Files of an earlier attempt that the node has since deleted must not come back.
  drop_copy
  if ! is_empty_folder "$1"; then
    [[ -z $(mounts_under "$1") ]] || fail "$(mounts_under "$1" | paste -sd' ') is mounted inside $1." "Unmount it."
    if [[ $2 != . ]]; then
      remove_except "$target"
    elif [[ $(root_data) != none ]]; then
      for name in $(cluster_folders); do
        # A link among them leads back to the root disk's own files.
        if [[ -L $DISK/$name ]]; then rm "$DISK/$name"; else remove_folder "$DISK/$name" "$DISK/$DEFAULT_SNAPSHOTS"*; fi
      done
    elif [[ $(folder_data "$DISK") != none ]]; then
      # The data disk holds a whole node, and the root disk only stray files, which must not overwrite that node's.
      target=$(mktemp -d "$DISK/from-card-XXXXXX")
    fi
    cp -aT "$1" "$incoming"
    sync -f "$incoming"
    [[ $2 != . || $(root_data) == none ]] || write_file "$moving" </dev/null
    rename_into "$incoming" "$target"
    drop_copy
    sync -f "$target"
    mv -T "$1" "$1.bramble-moved"
    sync "${1%/*}"
  fi
  rm -f "$moving"
}

# take_over FOLDER PLACE_ON_DISK DROP_IN
take_over() {
  local gate remedy="Mend the cause"
  gate=/etc/systemd/system/$(cluster_unit).d/$3
  if ! is_empty_folder "$1"; then
    require_spare
    doing "moving $1 to the data disk"
    stop_backups
    [[ $(root_data) == none ]] || stop_containers
  fi
  write_file "$gate" 644 <"$BUNDLE/root$gate"
  systemctl daemon-reload
  # The runner's time limit ends the copy, and leaves this shell a few seconds more.
  trap 'remedy="Raise timeouts.stepSeconds"' TERM
  # In the background, because a function that is tested in the foreground runs on past its errors.
  on_disk rw move_folder "$1" "$2" &
  wait $! && trap - TERM && return
  if [[ ! -e $1.bramble-moved ]]; then
    remove_drop_in "$3"
    systemctl daemon-reload
    if [[ $(root_data) != none ]] && is_enabled "$(cluster_unit)"; then
      systemctl start --no-block "$(cluster_unit)"
    fi
  fi
  fail "$1 could not be moved to the data disk. Nothing was lost." "$remedy, and run \`pulumi up\` again."
}

# drop_unused_gate FOLDER DROP_IN: removes the drop-in that keeps the service from starting, if it was left by a move
# that was cut short and is no longer wanted.
drop_unused_gate() { [[ -e $1.bramble-moved ]] || remove_drop_in "$2"; }
