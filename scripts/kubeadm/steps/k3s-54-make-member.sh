#!/bin/bash
# Gives a member of etcd its data: by a permit to found, restore or reset, or else by joining the others.
source "$BRAMBLE_LIB"

is_declared_member || exit 0
address=$(own_address)

# A new name each time, so that no earlier member of this node is taken for it.
new_identity() {
  name=$NODE_NAME-$(openssl rand -hex 4)
  write_file "$DATA_DIR/name" <<<"$name"
  ensure_member_certificate
}

start_first() {
  rm -f "$RUN/etcd-started-with"
  write_lines "$RUN/etcd-first-start" 600 "$@"
  systemctl start "$DATASTORE_UNIT"
}

# An etcd that is stopped before it has logged its own membership never gets a quorum. So, as in a restore, the data
# counts only once it has worked.
found() {
  doing "founding etcd"
  trap 'systemctl stop "$DATASTORE_UNIT"' EXIT
  write_file "$STATE/restoring" </dev/null
  write_output "$CLUSTER_ID_FILE" 600 openssl rand -hex 32
  new_etcd_authority
  new_identity
  start_first "--initial-cluster=$name=https://$address:2380" "--initial-cluster-token=$name"
  await etcd "$READY_SECONDS" member_works 127.0.0.1 ||
    fail "The new etcd did not come up." "$(log_excerpt "$DATASTORE_UNIT")" "Mend the cause, and run \`pulumi up\` again."
  rm "$STATE/restoring"
  sync "$STATE"
  trap - EXIT
}

# rebuild_from FILE OPTION...: a cluster of one. Its new authority shuts out every earlier member and client,
# and its revision leaps, so that no watcher takes the older data for what it has seen.
rebuild_from() {
  name=$NODE_NAME-$(openssl rand -hex 4)
  rm -rf "$DATASTORE.new"
  install -d -m 700 "$DATA_DIR"
  env -i "$TOOLS/etcdutl" snapshot restore "$@" --data-dir "$DATASTORE.new" --name "$name" \
    --initial-cluster "$name=https://$address:2380" --initial-advertise-peer-urls "https://$address:2380" \
    --initial-cluster-token "$name" --bump-revision 1000000000 --mark-compacted &>"$RUN/restore.log" ||
    fail "etcd cannot read the snapshot:" "$(tail -n 1 "$RUN/restore.log" | cut -c 1-300)" "Check the file."
  write_file "$DATA_DIR/name" <<<"$name"
  new_etcd_authority
  ensure_member_certificate
  sync -f "$DATASTORE.new"
  [[ ! -d $DATASTORE ]] || set_datastore_aside
  mv "$DATASTORE.new" "$DATASTORE"
  start_first "--initial-cluster=$name=https://$address:2380"
}

# Until it has proved to be this stack's, the data does not count and is never started again.
restore() {
  doing "restoring the snapshot"
  trap 'systemctl stop "$DATASTORE_UNIT"' EXIT
  write_file "$STATE/restoring" </dev/null
  rm -f "$CLUSTER_ID_FILE"
  rebuild_from "$STATE/snapshot-to-restore"
  await etcd "$READY_SECONDS" member_works 127.0.0.1 || fail "The restored etcd did not come up." "$(log_excerpt "$DATASTORE_UNIT")"
  accept_cluster_id "$(etcd_get id)"
  if [[ $ROLE == server ]]; then
    etcd_get keys | unseal_keys "$RUN/new-keys"
    rm -r "$RUN/new-keys"
  fi
  rm "$STATE/restoring" "$STATE/snapshot-to-restore"
  trap - EXIT
}

# etcd takes one learner at a time, so what an earlier attempt left, of this host or another, goes first.
add_learner() {
  local id at learner table _
  table=$(member_table) || return 1
  while read -r id _ at learner; do
    if [[ $learner == true ]] && ! member_answers "$at"; then etcd_ctl member remove "$id" || return 1; fi
  done <<<"$table"
  cluster=$(etcd_ctl member add "$name" --learner --peer-urls "https://$address:2380" | sed -n 's/^ETCD_INITIAL_CLUSTER="\(.*\)"$/\1/p')
}

join() {
  doing "joining etcd"
  require_reply
  install -d -m 700 "$DATA_DIR" "$DATASTORE_PKI"
  write_output "$DATASTORE_PKI/ca.crt" 600 openssl x509 -in "$REPLY_FILE"
  write_output "$DATASTORE_PKI/ca.key" 600 openssl pkey -in "$REPLY_FILE"
  # The member that answered is in that cluster. With data but no id, this host would pass for another's.
  write_file "$CLUSTER_ID_FILE" <"$EXPECTED_ID"
  new_identity
  VIA=$(other_members) wait_for 90 add_learner &>"$RUN/join.log" ||
    fail "etcd did not take this host in:" "$(etcd_complaint "$RUN/join.log")" \
      "Check that its members are up and that this host reaches their ports 2379 and 2380; then run \`pulumi up\` again."
  start_first "--initial-cluster=$cluster" --initial-cluster-state=existing
}

finish_rebuild
grant=$(text_of "$PERMIT")
[[ -n $grant ]] || ! has_datastore || exit 0
rm -f "$PERMIT"
systemctl stop "$DATASTORE_UNIT"
# etcd cannot start without its log, or from a restore that broke off. A database that has only lost its log may be the
# last copy of the cluster's data, so it is kept.
if ! has_datastore; then
  if [[ -e $DATASTORE/member/snap/db && ! -e $STATE/restoring ]]; then set_datastore_aside; fi
  rm -rf "$DATASTORE"{,.new} "$STATE/restoring"
fi

case $grant in
  found) found ;;
  restore) restore ;;
  reset)
    doing "making this host the only member of etcd"
    rebuild_from "$DATASTORE/member/snap/db" --skip-hash-check
    record_reset
    ;;
  *) join ;;
esac
wait_for "$READY_SECONDS" test -f "$RUN/etcd-started-with" || fail "etcd did not start." \
  "$(log_excerpt "$DATASTORE_UNIT")" "Mend the cause, and run \`pulumi up\` again."
