#!/bin/bash
# bramble-backup.service: backs up this node's volumes and, on a server, etcd and the tokens.
source "${0%/*}/../lib.sh"
source "${0%/*}/../backup/lib.sh"
load_bundle "${0%/*}/.."
load_backup_access

mkdir -p "$RUN"
exec 8>"$RUN/backup-lock"
flock 8
take_backup
