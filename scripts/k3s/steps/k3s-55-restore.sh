#!/bin/bash
# With a permit to, makes this server the only member of etcd: from a snapshot, or from its own data.
source "$BRAMBLE_LIB"

# What a restore that broke off has left is an empty or partial cluster, which must never be started.
discard_partial_restore() {
  [[ -e $STATE/restoring ]] || return 0
  remove_folder "$DATA_DIR/server" "$DATA_DIR"/server/db/snapshots*
  rm "$STATE/restoring"
}

# A blank host must be given the token itself: k3s does not count a token file here.
reset() {
  K3S_TOKEN=$(<"$ETC/server-token") "$K3S" server --cluster-reset "$@" &>"$RUN/reset.log" && return
  discard_partial_restore
  fail "k3s could not reset etcd:" "$(tail -n 3 "$RUN/reset.log")" \
    "A snapshot opens only with the token of the cluster that took it: check \`token\`, and the file."
}

discard_partial_restore
grant=$(cat "$PERMIT" 2>/dev/null) || exit 0
[[ $grant != found ]] || exit 0
rm "$PERMIT"
systemctl stop "$(cluster_unit)"

if [[ $grant == restore ]]; then
  snapshot=$STATE/snapshot-to-restore
  write_file "$STATE/restoring" </dev/null
  write_file "$STATE/stale-password" </dev/null
  reset "--cluster-reset-restore-path=$snapshot" --etcd-s3=false
  sync -f "$DATA_DIR"
  rm "$STATE/restoring" "$snapshot"
else
  # k3s refuses a second reset until it has run in between.
  rm -f "$DATA_DIR/server/db/reset-flag"
  reset
fi
