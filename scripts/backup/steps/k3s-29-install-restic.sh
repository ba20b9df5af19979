#!/bin/bash
# Installs restic, and jq to read its answers and the API's.
# Also runs at staging.
source "$BRAMBLE_LIB"

install_backup_tools
if grep -qw btrfs /proc/self/mounts && ! has btrfs && ! unattended; then install_packages btrfs-progs; fi
