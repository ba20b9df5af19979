# shellcheck shell=bash
# Questions to the Kubernetes API.

admin_kubeconfig() { cat "$KUBE/admin.conf"; }

admin_certificate() { [[ ! -e $KUBE/admin.conf ]] || kubeconfig_part client-certificate; }

# Talks to this server directly, because the floating address may be moving to another.
cluster_kubectl() {
  kubectl --kubeconfig "$KUBE/admin.conf" --server "$(server_url 127.0.0.1)" --cache-dir "$RUN/kube-cache" "$@"
}

# api_ready [ADDRESS]: whether that server, or this one, serves the API. On an etcd host, whether etcd works.
api_ready() {
  [[ $ROLE != etcd ]] || { member_works 127.0.0.1 && return; } || return 1
  http_request --fail --max-time 3 --output /dev/null --cacert "$KUBE/pki/ca.crt" "$(server_url "${1:-127.0.0.1}")/readyz"
}

as_admin() {
  http_request --fail --cacert "$KUBE/pki/ca.crt" --cert <(admin_certificate) --key <(kubeconfig_part client-key) "$@"
}

# as_node PATH [CURL_ARGUMENT...]: asks the API for it, with the node's own rights.
as_node() {
  http_request --fail --max-time 5 --cacert "$KUBE/pki/ca.crt" --cert "$KUBELET_DIR/pki/kubelet-client-current.pem" \
    "$(kubeconfig_server "$KUBE/kubelet.conf")$1?pretty=false" "${@:2}"
}

forget_node() { cluster_kubectl delete node "$1" --ignore-not-found --timeout=120s; }

new_join_token() { kubeadm token create --kubeconfig "$KUBE/admin.conf" --ttl 30m --description "Made by Bramble for one join"; }

certificate_files() {
  printf '%s\n' "$KUBE"/pki/{apiserver,apiserver-kubelet-client,front-proxy-client}.crt "$DATASTORE_PKI/member.crt"
  if runs_pods; then echo "$KUBELET_DIR/pki/kubelet-client-current.pem"; fi
}

# The kubelet renews its own certificate, so only the control plane's are checked.
expiring_certificate() {
  [[ -f $NODE_RECORD ]] || return 0
  first_expiry "$KUBE"/pki/{apiserver,apiserver-kubelet-client,front-proxy-client}.crt
}

vip_probe() { echo "--insecure $(server_url 127.0.0.1)/readyz"; }
