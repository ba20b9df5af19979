# shellcheck shell=bash
# What a node needs from another before its steps can run. The reply is left in $REPLY_FILE, in memory.

any_member_answers() {
  local member
  for member in ${MEMBERS:-}; do
    if member_answers "$member"; then return; fi
  done
  return 1
}

# request_errand NAME member|server, with the question on standard input.
request_errand() { echo "$1 $2 $(base64 -w0)"; }

cluster_errand() {
  ! is_locked_out || rm -f "$NODE_RECORD"
  if is_declared_member; then
    [[ $(root_data) == etcd || -n $GRANT ]] || request_errand etcd-authority member </dev/null
  elif [[ $ROLE == server ]]; then
    # After a restore, etcd has a new certificate authority, and this server needs a new certificate. Changing it
    # restarts the API, so a slow member first gets time to accept the old one.
    if [[ -f $DATASTORE_CLIENT.crt ]] && wait_for "$STALL_SECONDS" any_member_answers; then return; fi
    write_output "$RUN/etcd-client.key" 600 new_key
    certificate_request "$RUN/etcd-client.key" | request_errand etcd-certificate member
  elif [[ ! -f $NODE_RECORD ]]; then
    request_errand join-token server </dev/null
  fi
}

require_quorum() { wait_for "$STALL_SECONDS" member_works 127.0.0.1 || fail "Its etcd has no quorum."; }

answer_etcd_authority() {
  require_quorum
  cat "$DATASTORE_PKI"/ca.{crt,key}
}

# Prints the signed certificate, and then that of etcd's certificate authority.
answer_etcd_certificate() {
  require_quorum
  sign_client
  cat "$DATASTORE_PKI/ca.crt"
}

answer_join_token() {
  local token
  require_api
  # kubeadm would refuse a name that is taken. The plan has made sure that no living host holds it.
  forget_node "$ASKER" >&2
  token=$(new_join_token)
  printf '%s\n' "TOKEN=$token" "CLUSTER=$(cluster_id)" "CA=$(base64 -w0 "$KUBE/pki/ca.crt")"
}

require_reply() { [[ -s $REPLY_FILE ]] || fail "This host can join only while \`pulumi up\` runs." "Run it."; }
