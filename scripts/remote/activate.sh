# shellcheck shell=bash
# Makes the staged bundle the active one, and runs all of its steps. With FOUND=true it grants the permit.

already_applied() {
  [[ -f $STATE/applied ]] && same_content "$STAGED/orders" "$ACTIVE/orders" &&
    same_content "$STAGED/digest" "$ACTIVE/digest" && [[ -z $(drift) ]]
}

main() {
  lock
  require_ours
  [[ $(cat "$STAGED/digest" 2>/dev/null) == "$DIGEST" ]] ||
    fail "The bundle on the host is not the one that this run staged." \
      "Make sure that nobody else is updating the stack, and run \`pulumi up\` again."
  load_bundle "$STAGED"
  [[ -z $AUTHORITY ]] || write_file "$STATE/authority" <<<"$AUTHORITY"
  if already_applied; then return; fi

  rm -rf /etc/systemd/system/k3s-bootstrap.service.d/retry.conf "$RUN/env"
  systemctl stop k3s-bootstrap.service 2>/dev/null || true
  promote_staged
  if [[ $FOUND == true ]]; then
    if [[ $(cluster_data) != none ]] || cluster_running; then
      fail "The host is no longer blank, so it may not found a cluster." "Run \`pulumi up\` again."
    fi
    touch "$PERMIT"
  fi
  touch "$RUN/attended"
  unlock
  follow_runner systemctl start k3s-bootstrap.service
  write_file "$STATE/applied" </dev/null
}
