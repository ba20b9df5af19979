# shellcheck shell=bash
# Requests to k3s servers.

cluster_kubectl() { run_kubectl --kubeconfig "$ETC/$PROGRAM.yaml" --cache-dir "$RUN/kube-cache" "$@"; }

# api_ready [ADDRESS]: that server, or this one, serves the API and reaches a quorum of etcd.
api_ready() {
  as_admin --max-time 3 "$(server_url "${1:-127.0.0.1}")/readyz" >/dev/null
}

# This uses curl, which starts in a tenth of kubectl's time.
as_admin() {
  local tls=$DATA_DIR/server/tls
  http_request --fail --cacert "$tls/server-ca.crt" --cert "$tls/client-admin.crt" --key "$tls/client-admin.key" "$@"
}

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

# as_node PATH [CURL_ARGUMENT...]: asks the API for it, with the node's own rights.
as_node() {
  local agent=$DATA_DIR/agent
  http_request --fail --max-time 5 --cacert "$agent/server-ca.crt" --cert "$agent/client-kubelet.crt" \
    --key "$agent/client-kubelet.key" "$(kubeconfig_server "$agent/kubelet.kubeconfig")$1?pretty=false" "${@:2}"
}
