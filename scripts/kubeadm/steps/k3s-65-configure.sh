#!/bin/bash
# Applies a changed config to the kubelet and to the control plane.
source "$BRAMBLE_LIB"

runs_pods || exit 0

phase() { run_kubeadm init phase "$@" --config "$KUBEADM_CONFIG"; }

await_api() {
  await "the API${1:+ to answer on $1}" "$READY_SECONDS" api_ready "$@" || fail "The API has not come up." \
    "See \`crictl ps --all\` and \`crictl logs\` on the host, and check kubeadm.clusterConfiguration."
}

# point_at_vip KUBECONFIG. The floating address changes when the hosts move to another network.
point_at_vip() { sed -i -E "s#^( *server: ).*#\1$(server_url "$VIP")#" "$1"; }

is_at_vip() { [[ $ROLE != agent || $(kubeconfig_server "$KUBE/kubelet.conf") == "$(server_url "$VIP")" ]]; }

# kube-proxy reads the API's address only when it starts. cluster-info comes last, and so shows whether this was done.
announce_vip() {
  local published
  published=$(cluster_kubectl get configmap cluster-info --namespace kube-public --ignore-not-found --output 'jsonpath={.data.kubeconfig}')
  [[ -n $published && $published != *"$(server_url "$VIP")"* ]] || return 0
  cluster_kubectl delete pods --namespace kube-system --selector k8s-app=kube-proxy --wait=false
  phase bootstrap-token --skip-token-print
}

# A kubelet takes a moment to notice a new manifest. Stopped, the old containers cannot pass for the new.
reconfigure_server() {
  write_init_config
  rm -f "$KUBE"/pki/apiserver.{crt,key}
  phase certs apiserver
  systemctl stop kubelet.service
  phase control-plane all
  stop_control_plane
  # The host may have moved.
  point_at_vip "$KUBE/admin.conf"
  sed -i -E "\#//$VIP:#!s#^( *server: ).*#\1$(server_url "$(own_address)")#" "$KUBE"/{controller-manager,scheduler,kubelet}.conf
  touch "$RUN/kubelet-started"
  phase kubelet-start
  await_api
  await_api "$VIP"
  phase upload-config all
  phase addon all
  announce_vip
}

reconfigure_agent() {
  # After a boot on a new network, kubeadm waits for an API that has moved too.
  if unattended; then only_waiting; fi
  point_at_vip "$KUBE/kubelet.conf"
  # kubeadm backs the file up first, and so needs one.
  touch "$KUBELET_DIR/config.yaml"
  run_kubeadm upgrade node phase kubelet-config
  sed -i -E "s/--node-ip=[0-9.]+/--node-ip=$(own_address)/" "$KUBELET_DIR/kubeadm-flags.env"
  restart_kubelet
}

# A kubelet registers only when it starts.
is_adrift() { ! unattended && ! wait_for 20 as_node "/api/v1/nodes/$NODE_NAME" >/dev/null; }

# A join or an upgrade takes the API server's flags from the cluster's copy of the config, which a restore can turn back.
keep_encryption_published() {
  local published
  await_api
  published=$(cluster_kubectl get configmap kubeadm-config --namespace kube-system --output 'jsonpath={.data.ClusterConfiguration}')
  [[ $published != *"$ENCRYPTION_CONFIG"* ]] || return 0
  write_init_config
  phase upload-config all
}

if ! is_configured || ! is_at_vip || { encrypts_secrets && ! api_reads_keys; }; then
  doing "applying the changed config"
  # Until it is done, no config counts as applied: not the earlier one either, should the node go back to that.
  record_node ""
  "reconfigure_$ROLE"
  record_node "$(config_fingerprint)"
elif is_adrift; then
  restart_kubelet
fi
if encrypts_secrets && is_activating; then keep_encryption_published; fi
