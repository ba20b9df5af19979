# shellcheck shell=bash
# Where a kubeadm node keeps things, and what a host holds of one.

# Where the system's packages put it, and where the unit's drop-in starts it.
export CONTAINERD=/usr/bin/containerd
export ETC=/etc/bramble KUBE=/etc/kubernetes TOOLS=/opt/bramble/bin DEFAULT_DATA_DIR=/var/lib/bramble-etcd
export DATASTORE=$DEFAULT_DATA_DIR/data DATASTORE_PKI=$DEFAULT_DATA_DIR/pki SNAPSHOTS=$DEFAULT_DATA_DIR/snapshots
export DATASTORE_UNIT=bramble-etcd.service DATASTORE_CLIENT=$KUBE/pki/apiserver-etcd-client
# The cluster's id, which is random. etcd has a copy, and so has every snapshot.
export CLUSTER_ID_FILE=$STATE/cluster-id
# Written once kubeadm has made this host a node: its ROLE, its VERSION, and the CONFIG that it has applied.
export NODE_RECORD=$STATE/kubeadm

is_declared_member() { [[ $DATASTORE_MEMBER == true ]]; }
uses_etcd() { [[ $ROLE != agent ]]; }

cluster_unit() {
  if runs_pods; then echo kubelet.service; else echo "$DATASTORE_UNIT"; fi
}

logged_units() {
  if runs_pods; then printf '%s\n' kubelet.service containerd.service; fi
  printf '%s\n' "$DATASTORE_UNIT" "$HAPROXY_UNIT"
}

cluster_installed() { [[ -e /etc/systemd/system/$DATASTORE_UNIT || -e $KUBE/kubelet.conf ]]; }

is_running() { [[ $(systemctl show -p MainPID --value "$@") == *[1-9]* ]]; }

# Until a host has joined, its kubelet only fails and restarts, so it does not count.
cluster_running() {
  is_running "$DATASTORE_UNIT" "$HAPROXY_UNIT" || { [[ -e $KUBE/kubelet.conf ]] && is_running kubelet.service; }
}

# Where most of the release is installed.
program_folder() {
  if runs_pods; then echo /usr/bin; else echo "$TOOLS"; fi
}

# Only files with these endings count for containerd. The kubernetes-cni package puts a hidden file of its own there.
has_network_config() {
  [[ -d /etc/cni/net.d && -n $(find -H /etc/cni/net.d -maxdepth 1 ! -type d \( -name '*.conf' -o -name '*.conflist' -o -name '*.json' \)) ]]
}

image_folder() { echo /var/lib/containerd; }

# A restore that did not finish has left nothing to start from.
has_datastore() { [[ -d $DATASTORE/member/wal && ! -e $STATE/restoring ]]; }

# A reset sets the old data aside only once the new is whole. It may have broken off before it put that in place.
has_rebuilt_datastore() { [[ ! -e $DATASTORE && -d $DATASTORE.new/member/wal && ! -e $STATE/restoring ]]; }

finish_rebuild() { if has_rebuilt_datastore; then mv "$DATASTORE.new" "$DATASTORE"; fi; }

root_data() {
  if has_datastore || has_rebuilt_datastore; then
    echo etcd
  elif [[ -f $NODE_RECORD ]]; then
    setting "$NODE_RECORD" ROLE
  elif [[ ! -e $ACTIVE && -e $KUBE/kubelet.conf ]]; then
    # Somebody else's kubeadm made it.
    if [[ -e $KUBE/admin.conf ]]; then echo server; else echo agent; fi
  else
    echo none
  fi
}

cluster_data() { root_data; }

cluster_id() { text_of "$CLUSTER_ID_FILE"; }

cluster_token() { [[ $1 != server ]] || cat "$ETC/server-token"; }

cluster_secrets() {
  if [[ -s $BUNDLE/root$ETC/server-token ]]; then printf '%s\n' "$(<"$BUNDLE/root$ETC/server-token")"; fi
}

is_behind() { [[ -f $NODE_RECORD && $(setting "$NODE_RECORD" VERSION) != "$VERSION" ]]; }

# A server whose API is down is not drained, because the drain may need that very API.
must_be_drained() { is_behind && { [[ $ROLE == agent ]] || api_works; }; }

# accept_cluster_id ID: records the id of the cluster that this host has reached. Fails if that is not the stack's
# cluster.
accept_cluster_id() {
  local expected
  expected=$(text_of "$EXPECTED_ID")
  [[ -n $expected ]] || expected=$(cluster_id)
  [[ -n $1 && $1 == "${expected:-$1}" ]] ||
    fail "etcd's data is not that of this stack's cluster." "For a restore, name a snapshot that this cluster took."
  [[ $1 == "$(cluster_id)" ]] || write_file "$CLUSTER_ID_FILE" <<<"$1"
}

drift_cluster() {
  local unit units=()
  if runs_pods; then units+=(containerd.service kubelet.service); fi
  if is_declared_member; then units+=("$DATASTORE_UNIT" bramble-snapshot.timer); fi
  for unit in "${units[@]}"; do
    systemctl is-active --quiet "$unit" || echo "$unit is not running"
    is_enabled "$unit" || echo "$unit is not enabled"
  done
  runs_pods || return 0
  for unit in kubeadm kubectl kubelet; do
    [[ $(package_state "$unit") == "hold ${VERSION#v}-"* ]] || echo "the package $unit is not held at $VERSION"
  done
}
