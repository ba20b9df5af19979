# shellcheck shell=bash
# Stopping k3s with its containers, and taking it off the host.

stop_containers() {
  stop_units "$SERVER_UNIT" "$AGENT_UNIT"
  kill_containers /run/k3s/containerd/containerd.sock /run/k3s "${KUBELET_DIR:-/var/lib/kubelet}"
  remove_own_network
}

disable_cluster() { disable_units k3s-manifests.{path,service} "$SERVER_UNIT" "$AGENT_UNIT"; }

# Deletes the keys and tokens from the backup that an adoption made, on a host that stops being a server while its
# cluster lives on. The backup's copy of the datastore stays.
strip_backup_of_keys() {
  local backup=${DATA_DIR:-$DEFAULT_DATA_DIR}/before-bramble
  remove_except "$backup" "$backup/server/db"
}

# Only k3s's own folders go: a data-dir may be the top of a disk that holds other things.
remove_data() {
  local data=${DATA_DIR:-$DEFAULT_DATA_DIR} folder token
  local volumes=${VOLUME_DIR:-$data/storage}
  # Snapshots from before etcd-snapshot-dir was set lie in the default folder.
  local -a snapshots=("$data/server/db/snapshots") kept=("$volumes") saved=()
  if [[ -n ${SNAPSHOT_DIR:-} && ! $SNAPSHOT_DIR -ef ${snapshots[0]} ]]; then snapshots+=("$SNAPSHOT_DIR"); fi
  if [[ ${KEEP_DATABASE:-} == true ]]; then keep_database "$(DATA_DIR=$data etcd_folder)" "${snapshots[0]}"; fi
  for folder in "${snapshots[@]}"; do saved+=("$folder"/*); done
  [[ ${KEEP_TOKEN:-true} == true ]] || strip_backup_of_keys

  if [[ ${DELETE_VOLUMES:-} == true ]]; then
    if [[ ! $volumes -ef $data/storage ]] && may_delete volumes "$volumes"; then
      for folder in "$volumes"/pvc-*; do remove_folder "$folder"; done
    fi
    if may_delete volumes "$data/storage"; then remove_folder "$data/storage"; fi
  fi
  if [[ ${DELETE_SNAPSHOTS:-} == true ]]; then
    for folder in "${snapshots[@]}"; do
      if may_delete snapshots "$folder"; then
        rm -f "$folder"/{etcd-snapshot,on-demand,before-upgrade,before-rotation,before-move,before-destroy}-*
      else
        kept+=("$folder")
      fi
    done
  elif ((${#saved[@]} > 0)); then
    kept+=("${snapshots[0]}" ${SNAPSHOT_DIR:+"$SNAPSHOT_DIR"} "$data"/server/db/snapshots-{,agent-}token-*)
    # A snapshot cannot be restored without the tokens, and a destroyed stack no longer has them.
    for token in token agent-token; do
      if [[ ${KEEP_TOKEN:-true} == true && -f $data/server/$token ]]; then
        kept+=("$data/server/db/snapshots-$token-$(date -u +%Y%m%dT%H%M%SZ)")
        write_file "${kept[-1]}" <"$data/server/$token"
      fi
    done
    if [[ ${KEEP_TOKEN:-true} == true ]]; then keep_earlier_tokens "$data/server/db/snapshots-earlier-tokens"; fi
    kept+=("$data/server/db/snapshots-earlier-tokens")
  fi
  for folder in $(cluster_folders); do remove_folder "$data/$folder" "${kept[@]}"; done
  remove_if_empty "$data/storage" "$data" "${DEFAULT_DATA_DIR%/*}"
}

uninstall_cluster() {
  local folder
  disable_cluster
  stop_containers
  remove_tools
  remove_data
  for folder in "${KUBELET_DIR:-/var/lib/kubelet}" /run/k3s /run/flannel "$ETC" /etc/rancher/node; do
    remove_folder "$folder"
  done
  remove_if_empty /etc/rancher /etc/k3s-manifests
  rm -f "$BINARY"{,-killall.sh,-uninstall.sh,-agent-uninstall.sh} /etc/systemd/system/{"$SERVER_UNIT","$AGENT_UNIT"}{,.env}
}
