# shellcheck shell=bash
# At its first start, RKE2 unpacks containerd, the kubelet and kubectl from an image into data/. It does not sync them,
# and trusts that folder from then on. After a power cut they may be empty. RKE2 unpacks them again if the folder is gone.

# If this file exists, RKE2 notes in it which archives it has imported. Otherwise every start imports them all, before etcd.
export IMPORT_RECORD=agent/images/.cache.json

run_kubectl() { "$DATA_DIR/bin/kubectl" "$@"; }

cluster_folders() { printf '%s\n' agent bin data server; }

link_tools() { has kubectl || ln -sfn "$DATA_DIR/bin/kubectl" /usr/local/bin/kubectl; }

remove_tools() {
  if [[ $(readlink /usr/local/bin/kubectl) == "${DATA_DIR:-$DEFAULT_DATA_DIR}/bin/kubectl" ]]; then rm /usr/local/bin/kubectl; fi
  rm -f "${DATA_DIR:-$DEFAULT_DATA_DIR}"/{bin,force-restart}
  remove_drop_in bramble-stop.conf
  # Not when the containers are only stopped: without its config, the node would turn NotReady after its next start.
  rm -f /etc/cni/net.d/{{10-canal,10-calico,10-flannel,05-cilium}.conflist,00-multus.conf,calico-kubeconfig}
  # RKE2's own installer puts these in place.
  rm -f /usr/local/lib/systemd/system/rke2-{server,agent}.{service,env}
}

# RKE2 keeps no checksums of them. So a folder counts as whole only if it was synced while the node worked.
trust_programs() {
  local folder
  folder=$(realpath "$DATA_DIR/bin/..")
  [[ ! -e $folder/bramble-checked ]] || return 0
  sync -f "$folder"
  write_file "$folder/bramble-checked" </dev/null
}

# The folders of other releases are RKE2's to delete: pods that outlived an upgrade still run programs from them.
remove_damaged_programs() {
  local folder
  for folder in "$DATA_DIR/data/${VERSION/+/-}"-*/; do
    [[ ! -e $folder/bramble-checked ]] || continue
    rm -rf "$folder"
    # The images that it has imported are in the same doubt.
    write_file "$DATA_DIR/$IMPORT_RECORD" </dev/null
  done
}

distrust_programs() { rm -f "$DATA_DIR/data/${VERSION/+/-}"-*/bramble-checked; }
