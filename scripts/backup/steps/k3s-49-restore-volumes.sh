#!/bin/bash
# On a host that has yet to join, restores each of the node's volumes that holds no data.
source "$BRAMBLE_LIB"
source "$BUNDLE/backup/lib.sh"

awaits_volumes || exit 0
load_backup_access
restore_volumes
