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

# JSON, or nothing.
etcd_members() {
  supervisor --fail --cacert "$DATA_DIR/server/tls/server-ca.crt" \
    --header @<(credentials server "$ETC/server-token") "$(server_url 127.0.0.1)/db/info" || true
}

member_addresses() { etcd_members | grep -oE 'https://[^"]+:2380' | sed -E 's|https://\[?||; s|\]?:2380||'; }

# Whether etcd keeps its quorum while this server is stopped. Below three members it never can, and
# preview has said so.
can_be_spared() {
  local -a members
  local member healthy=0
  mapfile -t members < <(member_addresses)
  ((${#members[@]} > 0)) || return 1
  ((${#members[@]} >= 3)) || return 0
  for member in "${members[@]}"; do
    if ! interface_of "$member" >/dev/null && api_ready "$member"; then healthy=$((healthy + 1)); fi
  done
  ((healthy > ${#members[@]} / 2))
}

member_is_gone() {
  local members
  members=$(etcd_members)
  [[ $members == *peerURLs* ]] && ! grep -qE "\"name\": ?\"${1//./\\.}-[0-9a-f]{8}\"" <<<"$members"
}

# By annotation, while the member may still run: of two members, the one left could not vote it out.
remove_member() {
  member_is_gone "$1" && return
  cluster_kubectl annotate node "$1" --overwrite etcd.k3s.cattle.io/remove=true >/dev/null
  wait_for 120 member_is_gone "$1" || fail "etcd still lists $1 after 2 minutes." \
    "See \`journalctl -u k3s\` on the servers, then run \`pulumi up\` again."
}

# k3s deletes the password too, but later: a host that returned at once would be turned away.
forget_node() {
  cluster_kubectl delete node "$1" --ignore-not-found --timeout=120s
  cluster_kubectl delete secret --namespace kube-system "$1.node-password.k3s" --ignore-not-found
}
