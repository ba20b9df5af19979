# shellcheck shell=bash
# Stopping k3s with its containers, and taking it off the host.

shim_processes() {
  grep -lszxF -- /run/k3s/containerd/containerd.sock /proc/[0-9]*/cmdline | while IFS= read -r file; do
    if grep -qsz 'containerd-shim' "$file"; then echo "${file//[^0-9]/}"; fi
  done
}

with_descendants() {
  local pid
  for pid; do
    echo "$pid"
    # shellcheck disable=SC2046  # process ids
    with_descendants $(grep -lsE "^PPid:\s+$pid\$" /proc/[0-9]*/status | tr -cd '0-9\n')
  done
}

remove_pod_network() {
  local link tool namespace
  for namespace in /run/netns/cni-*; do ip netns delete "${namespace##*/}" || true; done
  for link in cni0 flannel.1 flannel-v6.1 flannel-wg flannel-wg-v6 kube-ipvs0; do
    ip link delete "$link" 2>/dev/null || true
  done
  rm -rf /var/lib/cni/{networks/cbr0,flannel,results}
  for tool in iptables ip6tables; do
    if has "$tool-save"; then "$tool-save" | grep -viE 'KUBE-|CNI-|flannel' | "$tool-restore" || true; fi
  done
}

stop_containers() {
  local folder mount
  systemctl stop k3s.service k3s-agent.service 2>/dev/null || true
  # shellcheck disable=SC2046  # process ids
  kill -KILL $(with_descendants $(shim_processes)) 2>/dev/null || true
  for folder in /run/k3s "${KUBELET_DIR:-/var/lib/kubelet}"; do
    while IFS= read -r mount; do
      umount --lazy "$mount" || true
    done < <(mounts_under "$(realpath -m "$folder")")
  done
  remove_pod_network
}

disable_cluster() {
  local unit
  for unit in k3s-manifests.{path,service} k3s.service k3s-agent.service; do
    systemctl disable --now --no-reload --quiet "$unit" 2>/dev/null || true
  done
}

# Only k3s's own folders go: a data-dir may be the top of a disk that holds other things.
remove_data() {
  local data=${DATA_DIR:-$DEFAULT_DATA_DIR} folder
  local volumes=${VOLUME_DIR:-$data/storage}
  # Snapshots from before etcd-snapshot-dir was set lie in the default folder.
  local -a snapshots=("$data/server/db/snapshots" ${SNAPSHOT_DIR:+"$SNAPSHOT_DIR"}) kept=("$volumes") saved=()
  for folder in "${snapshots[@]}"; do saved+=("$folder"/*); done
  [[ ${KEEP_TOKEN:-true} == true ]] || strip_backup_of_keys

  if [[ ${DELETE_VOLUMES:-} == true ]]; then
    for folder in "$volumes"/pvc-*; do remove_folder "$folder"; done
    remove_folder "$data/storage"
  fi
  if [[ ${DELETE_SNAPSHOTS:-} == true ]]; then
    for folder in "${snapshots[@]}"; do rm -f "$folder"/{etcd-snapshot,on-demand,before-upgrade}-*; done
  elif ((${#saved[@]} > 0)); then
    kept+=("${snapshots[@]}" "$data"/server/db/snapshots-token-*)
    # A snapshot cannot be restored without it, and a destroyed stack no longer has it.
    if [[ ${KEEP_TOKEN:-true} == true && -f $data/server/token ]]; then
      kept+=("$data/server/db/snapshots-token-$(date -u +%Y%m%dT%H%M%SZ)")
      write_file "${kept[-1]}" <"$data/server/token"
    fi
  fi
  for folder in agent data server; do remove_folder "$data/$folder" "${kept[@]}"; done
  rmdir "$data/storage" "$data" "${DEFAULT_DATA_DIR%/*}" 2>/dev/null || true
}

uninstall_cluster() {
  local tool folder
  disable_cluster
  stop_containers
  remove_data
  for folder in "${KUBELET_DIR:-/var/lib/kubelet}" /run/k3s /run/flannel "$ETC" /etc/rancher/node; do
    remove_folder "$folder"
  done
  rmdir /etc/rancher /etc/k3s-manifests 2>/dev/null || true
  for tool in /usr/local/bin/{kubectl,crictl,ctr}; do
    if [[ -L $tool && $tool -ef $K3S ]]; then rm "$tool"; fi
  done
  rm -f "$K3S" /usr/local/bin/k3s{-killall,-uninstall,-agent-uninstall}.sh /etc/systemd/system/k3s{,-agent}.service{,.env}
}
