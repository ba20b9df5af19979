# shellcheck shell=bash
# Makes the staged bundle the active one, and runs all of its steps.
# GRANT, if set, becomes the permit: found, restore or reset. If the node needs something of another node first, it
# reports an errand instead, and the next visit brings the reply.

already_applied() {
  [[ -z $GRANT && -f $STATE/applied ]] && same_content "$STAGED/orders" "$ACTIVE/orders" &&
    same_content "$STAGED/digest" "$ACTIVE/digest" && systemctl is-active --quiet k3s-bootstrap.service && [[ -z $(drift) ]]
}

# What the operator must do through the API first.
precondition() {
  if [[ $ROLE == agent && $(cluster_data) == etcd ]]; then
    echo demotion
  elif [[ $DRAINED != true && -z $GRANT ]] && must_be_drained && cluster_running; then
    echo drain
  fi
}

grant_permit() {
  # An earlier attempt may still hang, or be restarted over and over, and would use the permit on the old config.
  if is_founding && [[ $(cluster_data) != etcd ]]; then stop_units "$(cluster_unit)"; fi
  case $GRANT:$(cluster_data) in
    found:none | restore:none) ! cluster_running ;;
    found:sqlite) true ;;
    reset:etcd) ! api_works ;;
    *) false ;;
  esac || fail "The host has changed since it was surveyed, so it gets no permit to $GRANT." "Run \`pulumi up\` again."
  write_file "$PERMIT" <<<"$GRANT"
}

run_active_bundle() {
  rm -f "$RUN/env"
  touch "$RUN/attended"
  unlock
  # The user's own steps may count on one server being done before the next begins.
  if [[ $UNTIL_VOTER == true && ! -d $ACTIVE/user-steps ]]; then
    follow_runner start_until_voter && touch "$LEFT_RUNNING"
  else
    follow_to_end
  fi
}

# Starting the unit also serves to wait for it, if it is starting already.
follow_to_end() {
  follow_runner systemctl start k3s-bootstrap.service || return
  write_file "$STATE/applied" </dev/null
  sync "$STATE"
}

start_until_voter() {
  local client turn=0
  rm -f "$VOTING"
  systemctl start k3s-bootstrap.service &
  client=$!
  # `read` serves as a pause that starts no process: its input is a pipe to which nothing is written. Asking another
  # server costs more than looking for the file, so that is done once a second.
  while [[ ! -e $VOTING && -d /proc/$client ]]; do
    read -rt 0.1 || true
    if ((++turn % 10 == 0)) && has_got_vote </dev/null &>/dev/null; then touch "$VOTING"; fi
  done <> <(:)
  [[ -e $VOTING ]] || wait "$client"
}

# An earlier visit of this run has left the steps running.
see_steps_through() {
  require_ours
  rm "$LEFT_RUNNING"
  if systemctl is-failed --quiet k3s-bootstrap.service && [[ -s $RUN/failure ]]; then fail "$(<"$RUN/failure")"; fi
  follow_to_end
}

# A server never goes back across a minor version: its datastore may have been migrated.
can_roll_back() {
  [[ -z $GRANT && $(setting "$PREVIOUS/settings" ROLE) == "$ROLE" ]] &&
    ! same_content "$PREVIOUS/digest" "$ACTIVE/digest" &&
    { [[ $ROLE == agent ]] || { same_minor VERSION && same_minor DATASTORE_VERSION; }; }
}

# same_minor SETTING
same_minor() {
  local earlier now=${!1:-}
  earlier=$(setting "$PREVIOUS/settings" "$1")
  [[ ${earlier%.*} == "${now%.*}" ]]
}

is_up() {
  [[ -e $ACTIVE ]] && systemctl is-active --quiet "$(cluster_unit)" && { [[ $ROLE != @(server|etcd) ]] || is_serving; }
}

# roll_back WAS_UP
roll_back() {
  lock
  doing "going back to the earlier version and config"
  point "$ACTIVE" "$(realpath "$PREVIOUS")"
  if ! $1; then
    rm -f "$RUN/env"
    unlock
    systemctl start --no-block k3s-bootstrap.service
    fail "The node was down before this run too, so the change may not be the cause. It is going back to its earlier version and config."
  fi
  run_active_bundle || fail "Going back to the earlier version and config failed too."
  fail "The node is back on its earlier version and config. The nodes after it were not changed."
}

# The reply to an errand may hold a token or a key. It stays in memory, and only for as long as the steps run.
keep_errand_reply() {
  [[ -z $ERRAND_REPLY ]] || write_output "$REPLY_FILE" 600 base64 -d <<<"$ERRAND_REPLY"
  unset ERRAND_REPLY
}

apply() {
  local was_up=false
  trap 'rm -f "$REPLY_FILE" "$RUN/activating"' EXIT
  keep_errand_reply
  if is_up; then was_up=true; fi
  rm -f /etc/systemd/system/k3s-bootstrap.service.d/retry.conf
  stop_units k3s-bootstrap.service
  rm -f "$PERMIT"
  [[ -z $GRANT ]] || grant_permit
  excuse_if_new
  promote_staged
  touch "$RUN/activating"
  run_active_bundle && return
  rm -f "$PERMIT"
  can_roll_back || exit 1
  roll_back "$was_up"
}

main() {
  local needs errand=''
  if [[ -e $LEFT_RUNNING ]]; then see_steps_through; fi
  lock
  require_ours
  [[ $(text_of "$STAGED/digest") == "$DIGEST" ]] ||
    fail "The bundle on the host is not the one that this run staged." \
      "Run \`pulumi up\` again, with no --target. If it says the same, somebody else is updating the stack."
  load_bundle "$STAGED"
  [[ -z $CLUSTER_ID ]] || write_file "$EXPECTED_ID" <<<"$CLUSTER_ID"
  record_partition

  needs=$(precondition)
  if [[ -z $needs ]] && ! already_applied; then
    [[ -n $GRANT ]] || require_in_place
    rm -f "$REPLY_FILE"
    if [[ $PARTITION_UNKNOWN == true ]]; then
      needs=partition-check
    else
      [[ -n $ERRAND_REPLY ]] || errand=$(cluster_errand)
      if [[ -n $errand ]]; then needs=errand; else apply; fi
    fi
  fi
  if [[ -z $needs ]] && patch_is_due; then needs="patch"; fi
  if [[ -z $needs ]] && reboot_is_due; then needs=reboot; fi
  fact needs "$needs"
  fact errand "$errand"
}
