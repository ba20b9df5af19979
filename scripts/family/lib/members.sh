# shellcheck shell=bash
# etcd's members, as k3s shows and changes them.

# In the data folder. While a reset is under way, the member's data is here, and etcd's own folder holds nothing whole.
export BEFORE_RESET=server/db/etcd-before-reset

etcd_folder() { if [[ -d $DATA_DIR/$BEFORE_RESET ]]; then echo "$DATA_DIR/$BEFORE_RESET"; else echo "$DATA_DIR/server/db/etcd"; fi; }

# Makes $BEFORE_RESET.snapshot, for the reset to restore. A reset without a snapshot keeps etcd's log. After an unclean
# stop, it cuts writes off that log which the database already has, and members that join then never get the same data
# (etcd issue 14009).
begin_reset() {
  abandon_reset
  require_stopped_database
  copy_as_snapshot "$DATA_DIR/$BEFORE_RESET.snapshot"
  mv -T "$DATA_DIR/server/db/etcd" "$DATA_DIR/$BEFORE_RESET"
  sync -f "$DATA_DIR/server"
}

finish_reset() {
  local folder
  # The restore has renamed a folder that held only the member's name.
  for folder in "$DATA_DIR"/server/db/etcd-old-*; do [[ -e $folder/member ]] || rm -rf "$folder"; done
  sync -f "$DATA_DIR/server"
  rm "$DATA_DIR/$BEFORE_RESET.snapshot"
  mv -T "$DATA_DIR/$BEFORE_RESET" "$DATA_DIR/server/db/etcd-set-aside-$(date -u +%Y%m%dT%H%M%SZ)"
  sync -f "$DATA_DIR/server"
}

# Puts the member's data back, if a reset has not finished. What that reset made has never served.
abandon_reset() {
  [[ -d $DATA_DIR/$BEFORE_RESET ]] || return 0
  rm -rf "$DATA_DIR/server/db/etcd" "$DATA_DIR/$BEFORE_RESET.snapshot"
  mv -T "$DATA_DIR/$BEFORE_RESET" "$DATA_DIR/server/db/etcd"
}

# members_at ADDRESS [CURL_ARGUMENT...]: as JSON. Fails if that server does not say.
members_at() {
  http_request --fail --cacert "$DATA_DIR/server/tls/server-ca.crt" \
    --header @<(credentials server "$DATA_DIR/server/token") "$(supervisor_url "$1")/db/info" "${@:2}"
}

etcd_members() { members_at 127.0.0.1; }

# A member that does not vote yet cannot list the others, so this asks the server that it joins through.
has_got_vote() {
  local members
  [[ -d $DATA_DIR/server/db/etcd/member && $(attempt_in "$DATA_DIR") == join ]] || return 1
  members=$(members_at "$(setting "$STATE/join" JOIN_ADDRESS)" --max-time 3) || return 1
  grep -qxF "$(own_address)" <<<"$(voters_among <<<"$members")"
}

# A member gets a new name at each reset. Its id comes from its address, and may stay.
member_names() { grep -oE '"name": ?"[^"]+' | sed 's/.*"//'; }

# Prints a server at which the cluster has gone on in a new etcd, without this member. That etcd cannot tell this member
# to stop, and enough such members would serve their old data as a second cluster.
successor() {
  local server members own DATABASE
  # shellcheck disable=SC2034  # for stored_members
  DATABASE=$(etcd_folder)/member/snap/db
  for server in ${SERVERS:-}; do
    if [[ $server == "$(own_address)" ]] || ! members=$(members_at "$server" --max-time 3); then continue; fi
    if grep -qxF "$(own_address)" <<<"$(peer_addresses <<<"$members")"; then return 1; fi
    # An etcd that has only removed this member still has some of the others.
    own=$(stored_members) && members=$(member_names <<<"$members") || return 1
    ! grep -qxFf <(member_names <<<"$own") <<<"$members" || return 1
    echo "$server"
    return
  done
  return 1
}

member_answers() { http_request --fail --insecure --output /dev/null "$(supervisor_url "$1")/ping"; }

member_works() { api_ready "$1"; }

# remove_member NODE MEMBER ADDRESS: k3s removes a member when its Node gets an annotation. The member may still be
# running, because in a cluster of two the other could not vote it out alone. If the member never registered a Node,
# this creates one to annotate.
remove_member() {
  member_is_gone "$3" || mark_for_removal "$@"
  [[ $(removal_node "$1") == "$1" ]] || cluster_kubectl delete node "$(removal_node "$1")" --ignore-not-found --timeout=120s
}

mark_for_removal() {
  local registered marked prefix=etcd.$PROGRAM.cattle.io
  # k3s cannot remove a member that has never started, and so has no name. It has no vote either: a server that joins
  # from its address takes its place, or else k3s drops it after 5 minutes.
  [[ -n $2 ]] || return 0
  marked=$(removal_node "$1")
  registered=$(cluster_kubectl get node "$marked" --ignore-not-found --output name)
  [[ -n $registered ]] ||
    printf '{"apiVersion":"v1","kind":"Node","metadata":{"name":"%s"}}' "$marked" | cluster_kubectl create --filename -
  cluster_kubectl label node "$marked" --overwrite node-role.kubernetes.io/etcd=true
  cluster_kubectl annotate node "$marked" --overwrite "$prefix/node-name=$2" "$prefix/node-address=$3" \
    "$prefix/removed-node-name-" "$prefix/remove=true"
  { await "etcd to let $1 go" 120 member_is_gone "$3" && await "its API" 60 api_ready; } ||
    fail "etcd did not let $1 go within 2 minutes." \
      "See \`journalctl -u ${SERVER_UNIT%.service}\` on the servers, then run \`pulumi up\` again."
}

# k3s would delete the node's password too, but only later. A host that returned before then would be turned away.
forget_node() {
  local -a nodes
  mapfile -t nodes < <(printf '%s\n' "$1" "$(removal_node "$1")" | uniq)
  cluster_kubectl delete node "${nodes[@]}" --ignore-not-found --timeout=120s
  forget_password "$1"
}

forget_password() {
  cluster_kubectl delete secret --namespace kube-system "$1.node-password.$PROGRAM" --ignore-not-found
}

# A server that becomes an agent must not keep the cluster's keys. One that stays a server has its data set aside and
# not deleted, because after a reset that data may hold writes that the survivor never saw.
drop_datastore() {
  local server=$DATA_DIR/server
  abandon_reset
  if [[ $ROLE == agent ]]; then
    rm -f "$ETC/$PROGRAM.yaml"
    strip_backup_of_keys
    remove_folder "$server" "$server/db/snapshots" "${SNAPSHOT_DIR:-$server/db/snapshots}"
  else
    rm -rf "$server"/{tls,cred}
    end_attempt
    set_etcd_aside
  fi
}
