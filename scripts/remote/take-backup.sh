# shellcheck shell=bash
# Backs up the node now. The backup is systemd's child, so it outlives this connection.

main() {
  local client
  require_ours
  load_current_bundle
  is_backed_up && [[ -e $BACKUP_STATE/since ]] || fail "Backups are not set up on this node yet." "Run \`pulumi up\`."
  await "an earlier backup to end" "$STEP_SECONDS" not backup_is_running ||
    fail "An earlier backup is still running." "See \`journalctl -u bramble-backup\` on the host."
  mkdir -p "$RUN"
  : >"$RUN/backup-progress"
  touch "$RUN/backup-on-demand"
  systemctl start bramble-backup.service </dev/null &>"$RUN/backup-client.log" &
  client=$!
  tail -s 0.1 --pid="$client" -f "$RUN/backup-progress"
  # systemd also calls a start done that was stopped, so the record has the last word.
  wait "$client" && [[ ! -e $BACKUP_STATE/failure ]] && return
  if [[ -s $BACKUP_STATE/failure ]]; then cat "$BACKUP_STATE/failure"; else cat "$RUN/backup-client.log"; fi >&2
  exit 1
}
