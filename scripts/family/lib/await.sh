# shellcheck shell=bash
# Waiting for k3s to come up, and saying why it does not.

service_property() { systemctl show -p "$1" --value "$(cluster_unit)"; }

# Starts or restarts k3s, without waiting for it.
start_k3s() {
  require_spare
  if cluster_running; then doing "restarting $PROGRAM"; else doing "starting $PROGRAM"; fi
  systemctl stop "$(cluster_unit)"
  rm -f "$TRIED_TOKEN"
  forget_failures "$(cluster_unit)"
  systemctl start --no-block "$(cluster_unit)"
}

# await_k3s WHAT COMMAND...: waits until the service is up and COMMAND succeeds. COMMAND leaves what it lacks in `missing`.
await_k3s() {
  local began restarts missing next_look unit
  began=$(($(date +%s) - 2)) next_look=$(($(uptime_seconds) + 3)) unit=$(cluster_unit)
  restarts=$(service_property NRestarts)
  only_waiting
  await "$1" "$READY_SECONDS" is_up_and "${@:2}" || give_up "After timeouts.readySeconds ($READY_SECONDS), $missing."
}

# This only looks. Waiting with `systemctl start` would cost less, but could undo a stop that came just before it.
is_up_and() {
  local uptime is_up=true
  systemctl is-active --quiet "$unit" || is_up=false
  # Reading the journal takes a slow host longer than all the rest of a try.
  read_uptime
  if ((uptime >= next_look)); then
    if ! unattended && kubelet_keeps_exiting "$began"; then give_up "The kubelet keeps exiting."; fi
    $is_up || stop_if_hopeless
    read_uptime
    next_look=$((uptime + 3))
  fi
  missing="$unit has not started"
  $is_up && "$@"
}

# give_up CAUSE [REMEDY]
give_up() {
  distrust_programs
  fail "$1" "$(log_excerpt "$(cluster_unit)" "$began" && part_logs "$began")" "${2:-Mend the cause, and run \`pulumi up\` again.}"
}

# was_refused COUNT PATTERN: whether that many of the lines in `refusals` match.
was_refused() { [[ -n $refusals ]] && (($(grep -cE "$2" <<<"$refusals") >= $1)); }

# Fails at once on errors that k3s would retry for ever, instead of waiting for the deadline.
stop_if_hopeless() {
  local refusals allowed=3
  refusals=$(journalctl "_SYSTEMD_INVOCATION_ID=$(service_property InvocationID)" --since "@$began" --output cat --quiet |
    sed -nE '/retrieve (agent )?configuration/p')
  if was_refused 2 '401 Unauthorized|not authorized'; then
    give_up "The server at $LEADER_IP:$JOIN_PORT refused this node's token." \
      "Remove any token set in $ETC/config.yaml.d or $RUN/K3S_*_ARGS, and run \`pulumi up\` again."
  fi
  if unattended; then return; fi
  if was_refused 3 'Node password rejected'; then
    give_up "The cluster knows $NODE_NAME by another password than the one in $NODE_PASSWORD." \
      "If no other host has that name, run \`kubectl delete secret --namespace kube-system $NODE_NAME.node-password.$PROGRAM\`, then \`pulumi up\` again."
  fi
  if was_refused 3 'snapshotter cannot be enabled'; then
    give_up "$PROGRAM cannot keep images on the filesystem of $DATA_DIR." \
      "Give the node a \`dataDisk\`, or another \`snapshotter\` in its config, and run \`pulumi up\` again."
  fi
  # etcd turns a new member away until its last one has been connected for some seconds, and k3s then exits.
  [[ $(attempt_in "$DATA_DIR") != join ]] || allowed=6
  # During a change of the token, a start may fail for each one that the launcher tries.
  (($(service_property NRestarts) < restarts + allowed + $(setting "$CHANGING_TOKENS" server | wc -l))) || give_up "$PROGRAM keeps exiting."
}
