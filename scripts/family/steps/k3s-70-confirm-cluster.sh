#!/bin/bash
# Makes sure that the node is in this stack's cluster, and records the cluster's id.
source "$BRAMBLE_LIB"

record=$(ca_folder "$DATA_DIR")/bramble-cluster-id
expected=$(text_of "$EXPECTED_ID")
id=$(cluster_id)

read_stored_id() {
  stored=$(cluster_kubectl get configmap bramble-cluster-id --namespace kube-system --ignore-not-found \
    --request-timeout=20s --output 'jsonpath={.data.id}')
}

# Two servers may try at once. The one that loses finds the id there at its next try.
store_id() {
  read_stored_id && { [[ -n $stored ]] || cluster_kubectl create configmap bramble-cluster-id --namespace kube-system \
    --request-timeout=20s "--from-literal=id=$id"; }
}

with_api() { await "the API" "$READY_SECONDS" "$1" || fail "The API did not answer about the cluster's id." "Run \`pulumi up\` again."; }

if [[ ! -s $record ]]; then
  if [[ -n $expected ]] && is_authority_of "$expected" "$(ca_digest)"; then id=$expected; fi
  # The copy in the cluster is in every snapshot, so a restored cluster knows its id whatever authority it has.
  if [[ $ROLE == server ]]; then
    with_api read_stored_id
    id=${stored:-$id}
  fi
fi

[[ -z $expected || $id == "$expected" ]] || fail "$PROGRAM runs, but in another cluster than this stack's." \
  "Run $(echo "$BINARY"*-uninstall.sh) on the host, then \`pulumi up\` again."

[[ ! -s $record ]] || exit 0
if [[ $ROLE == server && -z $stored ]]; then with_api store_id; fi
write_lines "$record" 600 "$id"
