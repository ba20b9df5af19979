# shellcheck shell=bash

clock_synced() { [[ $(time_sync_state) != pending ]]; }

# Removed as one of the bundle's files, it would leave its folders behind.
undo_clock() { remove_drop_in 10-bramble-clock.conf; }
