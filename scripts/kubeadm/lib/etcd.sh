# shellcheck shell=bash
# Requests to etcd. A member talks to itself, and a server that is no member goes through its own HAProxy.

# Sets `ca_file` and `client` to the files with which this host gets in.
etcd_credentials() {
  ca_file=$KUBE/pki/etcd/ca.crt client=$DATASTORE_CLIENT
  if is_declared_member; then ca_file=$DATASTORE_PKI/ca.crt client=$DATASTORE_PKI/member; fi
}

# etcd_ctl ARGUMENT...: at the addresses in $VIA, if that is set.
etcd_ctl() {
  local ca_file client address endpoints=
  etcd_credentials
  for address in ${VIA:-}; do endpoints+=,https://$address:2379; done
  if is_declared_member; then : "${endpoints:=https://127.0.0.1:2379}"; fi
  : "${endpoints:=https://127.0.0.1:$DATASTORE_PROXY_PORT}"
  env -i "$TOOLS/etcdctl" --endpoints "${endpoints#,}" --cacert "$ca_file" --cert "$client.crt" --key "$client.key" "$@"
}

# query_member ADDRESS PATH
query_member() {
  local ca_file client
  etcd_credentials
  http_request --fail --max-time 4 --output /dev/null --cacert "$ca_file" --cert "$client.crt" --key "$client.key" "https://$1:2379$2"
}

other_members() { tr ' ' '\n' <<<"$MEMBERS" | grep -vxF "$(own_address)" | paste -sd' '; }

member_answers() { query_member "$1" /version; }

# Whether the member at that address votes, and reaches a quorum.
member_works() { query_member "$1" /readyz; }

etcd_members() { etcd_ctl member list --write-out json; }

# Lines of "id started|unstarted address learner?".
member_table() { etcd_ctl member list | sed -E 's|^([0-9a-f]+), (\w+), [^,]*, https://([^:]+):2380, .*, (\w+)$|\1 \2 \3 \4|'; }

# member_id ADDRESS
member_id() {
  local id address table _
  table=$(member_table) || return 1
  while read -r id _ address _; do [[ $address != "$1" ]] || echo "$id"; done <<<"$table"
}

# etcd_complaint FILE: prints etcdctl's last two lines from FILE. The first is JSON and has the cause. The second often
# says only "deadline exceeded".
etcd_complaint() { text_of "$1" | tail -n 2 | sed -E 's/^\{.*"error":"(.*)"\}$/\1/' | cut -c 1-400; }

etcd_get() { etcd_ctl get --print-value-only "/bramble/$1"; }

# etcd_create KEY, with one line of base64 or hex on standard input. Of several who try, the first wins.
etcd_create() {
  printf 'create("/bramble/%s") = "0"\n\nput /bramble/%s %s\n\n\n' "$1" "$1" "$(cat)" | etcd_ctl txn >/dev/null
}

# etcd refuses a change while a member is newly connected.
try_to_remove() {
  local id
  id=$(member_id "$1") && { [[ -z $id ]] || etcd_ctl member remove "$id"; }
}

# remove_member NODE MEMBER ADDRESS
remove_member() {
  await "etcd to let $1 go" 60 try_to_remove "$3" || fail "etcd did not let $1 go within a minute." \
    "See \`journalctl -u $DATASTORE_UNIT\` on its members, then run \`pulumi up\` again."
  # A stacked member may just have removed itself.
  [[ $3 == "$(own_address)" ]] || await "its API" 60 api_ready || fail "The API has not come back since $1 left etcd."
}

etcd_folder() { if has_rebuilt_datastore; then echo "$DATASTORE.new"; else echo "$DATASTORE"; fi; }

snapshot_folder() { echo "$SNAPSHOTS"; }

# take_snapshot PREFIX: prints the file's path.
take_snapshot() {
  local file
  file=$SNAPSHOTS/$1-$(date -u +%Y%m%dT%H%M%SZ)-$NODE_NAME
  install -d -m 700 "$DATA_DIR" "$SNAPSHOTS"
  etcd_ctl snapshot save "$file" &>"$RUN/snapshot.log" || fail "etcd could not take a snapshot:" "$(tail -n 2 "$RUN/snapshot.log")"
  echo "$file"
}

# A member's data is set aside and not deleted, because after a reset it may hold writes that the survivor never saw.
set_datastore_aside() { mv "$DATASTORE" "$DATASTORE-set-aside-$(date -u +%Y%m%dT%H%M%SZ)"; }

drop_datastore() {
  [[ $KEEP_NODE == true ]] || rm -f "$NODE_RECORD"
  finish_rebuild
  rm -rf "$DATASTORE.new"
  set_datastore_aside
}

datastore_fingerprint() { cat "$TOOLS/etcd" "$DATASTORE_PKI/member.crt" "/etc/systemd/system/$DATASTORE_UNIT" | digest; }
