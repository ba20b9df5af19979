# shellcheck shell=bash
# Which folders are this node's volumes, and what they hold.

# Where a restore gathers a volume's files, and where they lie once they are all there. Both are in the volume.
export RESTORING=.bramble-restoring RESTORED=.bramble-restored

# A node may otherwise read only the volumes of the pods that it runs just now.
let_nodes_list_volumes() {
  cluster_kubectl apply --request-timeout=20s --filename "$BUNDLE/backup/rights.yaml" >/dev/null
}

# ask_api PATH [CURL_ARGUMENT...]: as_node, with patience for an API that is starting.
ask_api() {
  local answer
  read_answer() { answer=$(as_node "$@" --max-time 60); }
  wait_for 120 read_answer "$@" || SHOW_ERRORS=true read_answer "$@" ||
    fail "The Kubernetes API did not answer this node's request for $1." "\`bramble status\` says what is wrong with the cluster."
  printf '%s\n' "$answer"
}

# Prints the local and hostPath PersistentVolumes that may be on this node, one a line, as JSON.
declared_volumes() {
  local node volumes claims
  node=$(ask_api "/api/v1/nodes/$NODE_NAME")
  volumes=$(ask_api /api/v1/persistentvolumes)
  claims=$(ask_api /api/v1/persistentvolumeclaims)
  printf '%s\n' "$node" "$volumes" "$claims" | jq -c --slurp --from-file "$BUNDLE/backup/volumes.jq"
}

# is_within PATH FOLDER
is_within() { [[ $1/ == "${2%/}"/* ]]; }

# reason_to_skip FOLDER: prints why it is no volume to back up, if so. The node's own folders have the cluster's keys.
reason_to_skip() {
  local own
  for own in "$STATE" "$ETC" "$KUBELET_DIR" "$DATA_DIR/server" "$DATA_DIR/agent" /etc/kubernetes /proc /sys /dev /run; do
    own=$(realpath -m "$own")
    if is_within "$own" "$1" || is_within "$1" "$own"; then
      echo "it has the system's or the cluster's own files"
      return
    fi
  done
  if [[ -e $1 && ! -d $1 ]]; then
    echo "it is no folder"
  elif is_shared "$1"; then
    echo "it is on shared storage"
  fi
}

# holds_data PATH. Empty folders are no data: the kubelet makes them for a pod, and mkfs makes lost+found.
holds_data() {
  local found
  [[ -e $1 || -L $1 ]] || return 1
  found=$(find "$1" -type d -name "$RESTORING" -prune -o ! -type d -print -quit) || fail "Could not read $1."
  [[ -n $found ]]
}

# Whether it is on a disk that the user mounts, rather than on the root disk or the data disk.
is_on_own_disk() { [[ $(mount_point_of "$1") != @(/|"${DATA_DISK_FOLDER:-/}") ]]; }

# field KEY JSON: a value that is false or missing is printed as nothing.
field() { jq -r --arg key "$1" '.[$key] // empty' <<<"$2"; }

# latest_of FOLDER, of the `backups`. One that lacks files counts only if there is no whole one.
latest_of() {
  jq -c --arg path "$1" 'map(select(.kind == "volume" and .path == $path)) | sort_by(.whole, .time) | last // empty' <<<"${backups:?}"
}
