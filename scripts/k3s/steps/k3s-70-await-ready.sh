#!/bin/bash
# Waits until the node is Ready in this cluster and, if it is a server, a voting member of etcd.
source "$BRAMBLE_LIB"

only_waiting
unit=$(cluster_unit)
began=$(date +%s)
property() { systemctl show -p "$1" --value "$unit"; }
restarts=$(property NRestarts)

log() { journalctl --unit "$unit" --since "@$((began - 2))" --output cat --quiet; }

give_up() {
  fail "$1" "The last errors in \`journalctl -u $unit\`:" \
    "$(log | grep -iE 'level=(fatal|error)|incorrect usage|not authorized|does not start' | tail -n 4 | cut -c 1-400)" \
    "${2:-Mend the cause, and run \`pulumi up\` again.}"
}

# An agent retries these for ever, so waiting for the deadline would teach nothing.
stop_if_hopeless() {
  local refusals
  refusals=$(journalctl "_SYSTEMD_INVOCATION_ID=$(property InvocationID)" --output cat --quiet |
    grep -E 'retrieve (agent )?configuration' || true)
  if (($(grep -cE '401 Unauthorized|not authorized' <<<"$refusals") >= 2)); then
    give_up "The server at $LEADER_IP:6443 refused this node's token." \
      "Remove any token set in $ETC/config.yaml.d or $RUN/K3S_*_ARGS, and run \`pulumi up\` again."
  fi
  if unattended; then return; fi
  (($(property NRestarts) < restarts + 3)) || give_up "k3s keeps exiting."
}

is_done() {
  local node
  missing="$unit has not started"
  if [[ $(property ActiveState) != active ]]; then
    stop_if_hopeless
    return 1
  fi
  if [[ -f $STATE/authority && $(cluster_authority) != "$(<"$STATE/authority")" ]]; then
    fail "k3s runs, but in another cluster than this stack's." \
      "Run $(echo /usr/local/bin/k3s*-uninstall.sh) on the host, then \`pulumi up\` again."
  fi
  node_has_reported "$RUN/started-with" && node_is Ready || return 1
  missing="it is not a voting member of etcd"
  [[ $ROLE == agent ]] || { [[ $node == *'"type":"EtcdIsVoter","status":"True"'* ]] && api_ready; }
}

wait_for "$READY_SECONDS" is_done || give_up "After timeouts.readySeconds ($READY_SECONDS), $missing."

record_admin_certificate
record_membership
