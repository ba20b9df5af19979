# shellcheck shell=bash
# Reading the Kubernetes API with curl. It writes JSON in one line, with its keys in a fixed order.

server_url() { https_url "$1" 6443; }

# Most callers try again and again, so curl says why it failed only to one that sets SHOW_ERRORS.
http_request() { curl --disable --silent ${SHOW_ERRORS:+--show-error} --noproxy '*' --connect-timeout 2 --max-time 10 "$@"; }

kubeconfig_server() {
  local line
  [[ -e $1 ]] || return 0
  while IFS= read -r line || [[ -n $line ]]; do
    [[ ! $line =~ ^\ *server:\ *\"?([^\"]*) ]] || echo "${BASH_REMATCH[1]}"
  done <"$1"
}

# first_value KEY JSON: prints the first string that KEY has in the JSON.
first_value() { [[ ! $2 =~ \"$1\":\"([^\"]*) ]] || echo "${BASH_REMATCH[1]}"; }

# condition TYPE: prints that condition of the Node whose JSON is in $node.
condition() { [[ ! $node =~ \{\"type\":\"$1\"[^}]* ]] || echo "${BASH_REMATCH[0]}"; }

# is_since FILE TIME
is_since() { [[ -n $2 ]] && (($(date -d "$2" +%s) >= $(stat -c %Y "$1"))); }

# node_has_reported FILE: whether this kubelet has been heard since FILE was written. A Node stays Ready
# for a while after its kubelet stops. Sets `node`, and `missing` to the reason why not.
node_has_reported() {
  local lease=/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/$NODE_NAME
  missing="it has not registered"
  node=$(as_node "/api/v1/nodes/$NODE_NAME") || return 1
  missing="its kubelet has not reported since it started"
  [[ $node == *"\"bootID\":\"$(</proc/sys/kernel/random/boot_id)\""* &&
    $node == *"\"kubeletVersion\":\"${VERSION%+*}"[+\"]* ]] || return 1
  # Both times are by this host's own clock.
  if is_since "$1" "$(first_value lastHeartbeatTime "$(condition Ready)")"; then return; fi
  is_since "$1" "$(first_value renewTime "$(as_node "$lease")")" || return 1
  # A kubelet with no news only renews its lease. One that has news does that first, so it gets a moment to tell them.
  : "${lease_seen_at:=$(uptime_seconds)}"
  (($(uptime_seconds) >= lease_seen_at + 4))
}

# node_is CONDITION, after node_has_reported.
node_is() {
  # shellcheck disable=SC2034  # for the caller
  missing="it is not $1: $(first_value message "$(condition "$1")")"
  [[ $node == *"\"type\":\"$1\",\"status\":\"True\""* ]]
}
