# shellcheck shell=bash

clock_synced() { [[ $(time_sync_state) != pending ]]; }

# The bundle's drop-ins are gone with its other files; this takes their folders too.
undo_clock() {
  local file
  for file in /etc/systemd/system/*.service.d/10-bramble-clock.conf; do
    rm -f "$file"
    rmdir "${file%/*}" 2>/dev/null || true
  done
}
