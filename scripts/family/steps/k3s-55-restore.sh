#!/bin/bash
# With a permit to, makes this server the only member of etcd: from a snapshot, or from its own data.
source "$BRAMBLE_LIB"

[[ $(text_of "$PERMIT") == @(restore|reset) ]] || exit 0

log=$RUN/reset.log
began=$(date +%s)

# A blank host must be given the token itself: k3s does not count a token file here.
reset_with() {
  local status=0
  local -x "${PROGRAM^^}_TOKEN=$1"
  (umask 077 && : >"$log")
  write_file "$RUN/reset-token" <<<"$1"
  timeout --foreground -k 10 "$READY_SECONDS" "$BINARY" server --cluster-reset --token-file "$RUN/reset-token" "${@:2}" &>"$log" ||
    status=$?
  rm "$RUN/reset-token"
  stop_control_plane
  ((status != 124)) || echo "It had not finished after timeouts.readySeconds ($READY_SECONDS)." >>"$log"
  ((status == 0))
}

# reset DATA_FILE [FLAG...]: the data may be from before the stack's tokens were replaced. Step 60 then gives it today's.
reset() {
  local token
  while IFS= read -r token; do
    ensure_encryption_config </dev/null
    if reset_with "$token" "${@:2}" </dev/null; then
      expect_token server "$(password_of "$token")" "$(wanted_token server)"
      return
    fi
    grep -qF 'different token' "$log" || break
    rm -f "$DATA_DIR/server/db/reset-flag"
    if [[ $grant == restore ]]; then clear_attempt </dev/null >/dev/null && begin_attempt restore; fi
    if [[ -d $DATA_DIR/$BEFORE_RESET ]]; then rm -rf "$DATA_DIR/server/db/etcd"; fi
  done < <({ known_tokens "$(wanted_token server)" && earlier_tokens; } | likeliest_first "$1")
  return 1
}

restore() {
  local remedy snapshot=$STATE/snapshot-to-restore
  [[ $(attempt_in "$DATA_DIR") == restore ]] || fail "The host is no longer blank, so nothing was restored." "Run \`pulumi up\` again."
  write_file "$STATE/stale-password" </dev/null
  if ! reset "$snapshot" "--cluster-reset-restore-path=$snapshot" --etcd-s3=false; then
    remedy="Check that restore.snapshot names a whole snapshot, or mend what $PROGRAM names. Then run \`pulumi up\` again."
    if grep -qF 'different token' "$log"; then remedy="A snapshot opens only with its own cluster's token. $TOKENS_REMEDY"; fi
    if grep -qF timeouts.readySeconds "$log"; then remedy="If the host is only slow, raise timeouts.readySeconds, and run \`pulumi up\` again."; fi
    clear_attempt >/dev/null
    rm "$STATE/stale-password"
    fail "$PROGRAM could not restore the snapshot:" "$(telling_lines <"$log" && part_logs "$began")" "$remedy"
  fi
  if cannot_read_secrets "$(etcd_database)"; then
    clear_attempt >/dev/null
    rm "$STATE/stale-password"
    fail "The snapshot's Secrets are encrypted, and this server would not read them." \
      "Set \`secrets-encryption: true\` in serverConfig, and run \`pulumi up\` again."
  fi
  # Nothing shows which agent token the snapshot has, or which key for Secrets.
  add_lines "$CHANGING_TOKENS" "server=$(wanted_token server)"
  rm -f "$SECRETS_KEY_RECORD"
  end_attempt
  rm "$snapshot"
}

grant=$(text_of "$PERMIT")
rm "$PERMIT"
systemctl stop "$(cluster_unit)"
# A reset's etcd may be a pod, which outlives a step that is stopped.
stop_control_plane
trap stop_control_plane EXIT
remove_damaged_programs

if [[ $grant == restore ]]; then
  doing "restoring the snapshot"
  restore
else
  doing "making this server the only member of etcd"
  # k3s refuses a second reset until it has run in between.
  rm -f "$DATA_DIR/server/db/reset-flag"
  begin_reset
  own=$DATA_DIR/$BEFORE_RESET.snapshot
  reset "$own" "--cluster-reset-restore-path=$own" --etcd-s3=false || fail "$PROGRAM could not reset etcd:" "$(telling_lines <"$log" && part_logs "$began")" "Mend the cause, and run \`pulumi up\` again."
  finish_reset
  record_reset
fi
