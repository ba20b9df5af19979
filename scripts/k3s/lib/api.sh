# shellcheck shell=bash
# Questions to k3s servers.

server_url() { echo "https://$(url_host "$1"):6443"; }

cluster_kubectl() { "$K3S" kubectl --kubeconfig "$ETC/k3s.yaml" --cache-dir "$RUN/kube-cache" "$@"; }

# api_ready [ADDRESS]: that server, or this one, serves the API and reaches a quorum of etcd.
api_ready() {
  cluster_kubectl --server "$(server_url "${1:-127.0.0.1}")" --request-timeout=3s get --raw /readyz &>/dev/null
}

supervisor() { curl --silent --noproxy '*' --connect-timeout 2 --max-time 10 "$@"; }

# credentials USER FILE: a header for curl to read, which keeps the token out of its arguments.
credentials() {
  printf 'Authorization: Basic %s\n' "$(printf '%s:%s' "$1" "$(password_of "$(<"$2")")" | base64 -w0)"
}

# cluster_token server|agent: the password, as k3s itself has it.
cluster_token() {
  local file=$DATA_DIR/server/token
  [[ $1 == server ]] || file=$DATA_DIR/server/agent-token
  password_of "$(<"$file")"
}

# kubectl get, with the node's own rights.
as_node() {
  "$K3S" kubectl --kubeconfig "$DATA_DIR/agent/kubelet.kubeconfig" --cache-dir "$RUN/kube-cache" \
    --request-timeout=5s get "$@" 2>/dev/null
}

# take_snapshot PREFIX: prints the file's path.
take_snapshot() {
  local name files
  name=$1-$(date -u +%Y%m%dT%H%M%SZ)
  "$K3S" etcd-snapshot save --data-dir "$DATA_DIR" --name "$name" >&2 || fail "k3s could not take a snapshot."
  files=("${SNAPSHOT_DIR:-$DATA_DIR/server/db/snapshots}/$name"-*)
  echo "${files[0]}"
}
