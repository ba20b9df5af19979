#!/bin/bash
# bramble-backup-cleanup.service: undoes what a backup that was killed has left. systemd repeats it until it succeeds.
source "${0%/*}/../lib.sh"
load_bundle "${0%/*}/.."

mkdir -p "$RUN"
exec 8>"$RUN/backup-lock"
flock 8
status=0
remove_backup_copies || status=1
end_backup_cordon || fail "The API does not answer yet."
exit "$status"
