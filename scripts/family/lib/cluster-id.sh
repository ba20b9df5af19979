# shellcheck shell=bash
# A k3s cluster's id. It begins as the hash of the cluster's certificate authority. Each node then records it, and so
# does the cluster itself, so that the id stays when the authority is replaced.

# ca_folder DATA_FOLDER: prints the folder that has the authority's certificate, if the node has been given one.
ca_folder() {
  local folder
  for folder in "$1/server/tls" "$1/agent"; do
    if [[ -s $folder/server-ca.crt ]]; then
      echo "$folder"
      return
    fi
  done
}

# The id lies beside the certificate, so that whatever takes a node out of its cluster deletes both.
folder_cluster_id() {
  local folder
  folder=$(ca_folder "$1")
  if [[ -n $folder && -s $folder/bramble-cluster-id ]]; then cat "$folder/bramble-cluster-id"; else folder_ca_digest "$1"; fi
}

folder_ca_digest() {
  local folder
  folder=$(ca_folder "$1")
  [[ -z $folder ]] || digest <"$folder/server-ca.crt"
}

# of_node_data FUNCTION: calls FUNCTION with the node's data folder, which may be on a disk that is not mounted yet.
of_node_data() {
  if has_disk && [[ $(root_data) == none && $(disk_data) != @(none|unknown) ]]; then on_disk ro in_disk "$1"; else "$1" "$DATA_DIR"; fi
}

cluster_id() { of_node_data folder_cluster_id; }

ca_digest() { of_node_data folder_ca_digest; }

# is_authority_of ID DIGEST: whether DIGEST is the hash of the certificate authority of the cluster with that ID.
is_authority_of() {
  [[ $2 == "$1" || " ${CA_DIGESTS:-} " == *" $2 "* ]] || [[ $(cluster_id) == "$1" && $(ca_digest) == "$2" ]]
}
