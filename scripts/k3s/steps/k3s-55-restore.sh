#!/bin/bash
# With a permit to, makes this server the only member of etcd: from a snapshot, or from its own data.
source "$BRAMBLE_LIB"

log=$RUN/reset.log

# A blank host must be given the token itself: k3s does not count a token file here.
reset() {
  local status=0
  (umask 077 && : >"$log")
  K3S_TOKEN=$(<"$ETC/server-token") timeout --foreground -k 10 "$READY_SECONDS" "$K3S" server --cluster-reset "$@" &>"$log" || status=$?
  ((status != 124)) || echo "It had not finished after timeouts.readySeconds ($READY_SECONDS)." >>"$log"
  ((status == 0))
}

restore() {
  local remedy snapshot=$STATE/snapshot-to-restore
  [[ $(attempt_in "$DATA_DIR") == restore ]] || fail "The host is no longer blank, so nothing was restored." "Run \`pulumi up\` again."
  write_file "$STATE/stale-password" </dev/null
  if ! reset "--cluster-reset-restore-path=$snapshot" --etcd-s3=false; then
    remedy="Check that restore.snapshot names a whole snapshot, or mend what k3s names. Then run \`pulumi up\` again."
    if grep -qF 'different token' "$log"; then remedy="A snapshot opens only with its own cluster's token. $TOKENS_REMEDY"; fi
    if grep -qF timeouts.readySeconds "$log"; then remedy="If the host is only slow, raise timeouts.readySeconds, and run \`pulumi up\` again."; fi
    clear_attempt >/dev/null
    rm "$STATE/stale-password"
    fail "k3s could not restore the snapshot:" "$(telling_lines <"$log")" "$remedy"
  fi
  end_attempt
  rm "$snapshot"
}

grant=$(text_of "$PERMIT")
[[ $grant == @(restore|reset) ]] || exit 0
rm "$PERMIT"
systemctl stop "$(cluster_unit)"
remove_damaged_programs

if [[ $grant == restore ]]; then
  doing "restoring the snapshot"
  restore
else
  doing "making this server the only member of etcd"
  # k3s refuses a second reset until it has run in between.
  rm -f "$DATA_DIR/server/db/reset-flag"
  # shellcheck disable=SC2119  # it takes no flags here
  reset || fail "k3s could not reset etcd:" "$(telling_lines <"$log")" "Mend the cause, and run \`pulumi up\` again."
  record_reset
fi
