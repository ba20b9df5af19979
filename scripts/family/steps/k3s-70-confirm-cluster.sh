#!/bin/bash
# Makes sure that the node is in this stack's cluster, and records the cluster's id.
source "$BRAMBLE_LIB"

record=$(ca_folder "$DATA_DIR")/bramble-cluster-id
expected=$(text_of "$EXPECTED_ID")
id=$(cluster_id)

# config_maps QUERY [CURL_ARGUMENT...]
config_maps() {
  SHOW_ERRORS=true as_admin --max-time 20 "$(server_url 127.0.0.1)/api/v1/namespaces/kube-system/configmaps?$1" "${@:2}"
}

read_stored_id() {
  local list
  list=$(config_maps 'pretty=false&fieldSelector=metadata.name%3Dbramble-cluster-id') && stored=$(first_value id "$list")
}

# Two servers may try at once. The one that loses finds the id there.
store_id() {
  config_maps fieldManager=bramble --output /dev/null --header 'Content-Type: application/json' \
    --data "{\"metadata\":{\"name\":\"bramble-cluster-id\"},\"data\":{\"id\":\"$id\"}}" ||
    { read_stored_id && [[ -n $stored ]]; }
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
