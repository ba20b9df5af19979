# shellcheck shell=bash
# Stopping the pods that ask for it. The node cordons itself and deletes them, and their successors wait for the node.
# That takes no right that a kubelet lacks, and changes no Deployment, so no snapshot of etcd has one scaled to nothing.

# Prints this node's pods that have not ended, as a JSON list.
own_pods() {
  ask_api /api/v1/pods --get --data-urlencode "fieldSelector=spec.nodeName=$NODE_NAME" | jq -c '[.items[] |
    select(.status.phase | IN("Succeeded", "Failed") | not) | .metadata.namespace as $namespace | {
      namespace: $namespace, name: .metadata.name, seconds: .spec.terminationGracePeriodSeconds,
      asks: (.metadata.annotations["bramble/backup"] == "stop"),
      replaced: any(.metadata.ownerReferences[]?; .controller and (.kind | IN("ReplicaSet", "StatefulSet"))),
      pinned: (.spec.nodeSelector["kubernetes.io/hostname"] != null),
      claims: [.spec.volumes[]?.persistentVolumeClaim.claimName // empty | "\($namespace)/\(.)"]
    }]'
}

# pods_to_stop VOLUME: of the list on standard input, prints those that use the volume and ask to be stopped, one a line.
pods_to_stop() {
  jq -c --argjson volume "$1" '.[] | select(.asks and any(.claims[]; IN($volume.claims[]))) | .pinned = (.pinned or $volume.pinned)'
}

pod_name() { jq -r '"\(.namespace)/\(.name)"' <<<"$1"; }

# require_stoppable POD
require_stoppable() {
  [[ -n $(field replaced "$1") ]] ||
    fail "The pod $(pod_name "$1") was not stopped for the backup, since nothing would start it again." \
      "Only the pods of a Deployment or a StatefulSet can ask to be stopped."
  [[ -n $(field pinned "$1") ]] ||
    fail "The pod $(pod_name "$1") was not stopped for the backup, since it could start on another node, without its data." \
      "Give its PersistentVolume a nodeAffinity, or the pod a nodeSelector for kubernetes.io/hostname."
}

# The patch names the version that it has seen, so it fails if somebody else has cordoned the node in between.
try_to_cordon() {
  local node
  node=$(as_node "/api/v1/nodes/$NODE_NAME") || return
  [[ $node != *"\"$BACKUP_CORDON\""* ]] || return 0
  [[ $node != *'"unschedulable":true'* ]] ||
    fail "No pod was stopped for the backup, since $NODE_NAME is cordoned and they could not start again." \
      "Run \`kubectl uncordon $NODE_NAME\` once the node may take pods."
  patch_own_node "$(jq -c --arg ours "$BACKUP_CORDON" \
    '{metadata: {resourceVersion: .metadata.resourceVersion, annotations: {($ours): "true"}}, spec: {unschedulable: true}}' <<<"$node")"
}

# The controller manager adds this taint. By then the scheduler has heard of the cordon too.
cordon_is_known() { [[ $(as_node "/api/v1/nodes/$NODE_NAME") == *'"key":"node.kubernetes.io/unschedulable"'* ]]; }

# are_stopped VOLUME...
are_stopped() {
  local pods volume
  pods=$(own_pods) || exit
  for volume; do [[ -z $(pods_to_stop "$volume" <<<"$pods") ]] || return 1; done
}

# delete_pod POD
delete_pod() {
  local status
  status=$(as_node "/api/v1/namespaces/$(field namespace "$1")/pods/$(field name "$1")" --request DELETE \
    --output /dev/null --write-out '%{http_code}') || [[ $status == 404 ]]
}

# stop_workloads VOLUME...
stop_workloads() {
  local all volume pod pods seconds
  all=$(own_pods)
  pods=$(for volume; do pods_to_stop "$volume" <<<"$all"; done | sort -u)
  [[ -n $pods ]] || return 0
  if ! wait_for 60 try_to_cordon || ! wait_for 60 cordon_is_known; then
    fail "No pod was stopped for the backup, since $NODE_NAME could not be cordoned."
  fi
  while IFS= read -r pod; do
    tell "stopping $(pod_name "$pod")"
    wait_for 60 delete_pod "$pod" || fail "The API did not stop the pod $(pod_name "$pod") for the backup."
  done <<<"$pods"
  seconds=$(jq --slurp 'map(.seconds // 30) | max + 90' <<<"$pods")
  wait_for "$seconds" are_stopped "$@" ||
    fail "A pod that asks to be stopped for the backup still ran after $seconds s, so its volume was copied live." \
      "Check that it does not tolerate node.kubernetes.io/unschedulable, and that its template has no nodeName."
}

start_workloads() {
  wait_for 60 end_backup_cordon ||
    fail "The API did not answer, so $NODE_NAME is still cordoned and its stopped pods wait." "The node keeps trying to uncordon itself."
}
