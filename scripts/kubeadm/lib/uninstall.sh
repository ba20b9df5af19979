# shellcheck shell=bash
# Stopping a kubeadm node with its containers, and taking it off the host.

runtime_is_up() { has crictl && is_running containerd.service; }

# Not `kubeadm reset`, which waits for an API that may be gone, and deletes through whatever is still mounted.
reset_node() {
  rm -f "$NODE_RECORD"
  stop_units kubelet.service
  if runtime_is_up; then
    timeout 60 crictl rmp --all --force >/dev/null || echo "containerd did not remove every pod, so the rest are killed."
  fi
  kill_containers k8s.io /run/containerd/io.containerd.{grpc.v1.cri,runtime.v2.task/k8s.io} /var/lib/kubelet
  # The hidden file belongs to the kubelet's package.
  remove_except /var/lib/kubelet /var/lib/kubelet/.kubelet-keep
  rm -f "$KUBE"/*.conf "$KUBE"/manifests/kube-{apiserver,controller-manager,scheduler}.yaml
  rm -f "$KUBE"/pki/{apiserver,apiserver-kubelet-client,front-proxy-client,ca,front-proxy-ca}.{crt,key} "$KUBE"/pki/sa.*
}

# The control plane's containers would outlive the kubelet.
disable_cluster() {
  disable_units kubelet.service "$DATASTORE_UNIT" bramble-snapshot.timer
  if [[ -e $KUBE/manifests/kube-apiserver.yaml ]] && runtime_is_up; then
    stop_control_plane || echo "containerd did not stop the control plane, which runs until the uninstall or the next boot."
  fi
  stop_haproxy
}

# Only Bramble's own folders go: the data folder may be the top of a disk that holds other things.
remove_data() {
  local folder
  if [[ ${KEEP_DATABASE:-} == true ]]; then keep_database "$DATASTORE" "$SNAPSHOTS"; fi
  if [[ ${DELETE_SNAPSHOTS:-} == true ]]; then
    if may_delete snapshots "$SNAPSHOTS"; then remove_folder "$SNAPSHOTS"; fi
    rm -f "$SNAPSHOTS"-token-* "$SNAPSHOTS-earlier-tokens"
  elif [[ ${KEEP_TOKEN:-true} == true && -f $ETC/server-token ]]; then
    # A snapshot cannot be restored without the token, and a destroyed stack no longer has it.
    write_file "$SNAPSHOTS-token-$(date -u +%Y%m%dT%H%M%SZ)" <"$ETC/server-token"
    keep_earlier_tokens "$SNAPSHOTS-earlier-tokens"
  fi
  for folder in "$DATASTORE"{,.new} "$DATASTORE"-set-aside-* "$DATASTORE_PKI"; do remove_folder "$folder"; done
  remove_if_empty "$DEFAULT_DATA_DIR"
}

remove_node_software() {
  local said
  reset_node
  remove_pod_network 'cali[-:]' vxlan.calico
  rm -f /etc/cni/net.d/{10-calico.conflist,calico-kubeconfig}
  # shellcheck disable=SC2046  # names without spaces
  said=$(dpkg --force-hold --purge $(node_packages | tac) 2>&1) ||
    printf '%s\n' "Kubernetes's packages stay on the host, because dpkg could not purge them:" "$(tail -n 6 <<<"$said")"
  remove_folder /var/lib/kubelet
  remove_folder "$KUBE"
  remove_drop_in bramble.conf
  systemctl daemon-reload
  ! is_running containerd.service || systemctl restart containerd.service ||
    echo "containerd does not start on the host's own config. See \`journalctl -u containerd\`."
}

uninstall_cluster() {
  disable_cluster
  # An etcd host may run containers of the user's own.
  if [[ -e $KUBE/kubelet.conf || -e $ETC/kubelet.yaml ]]; then remove_node_software; fi
  remove_data
  remove_folder "$ETC"
  remove_folder "${TOOLS%/*}"
}
