#!/bin/bash
# Gives a server its way into etcd: a certificate, and an HAProxy on its own loopback.
source "$BRAMBLE_LIB"

[[ $ROLE == server ]] || exit 0

own_reply() { certificate_request "$RUN/etcd-client.key" | sign_client && cat "$DATASTORE_PKI/ca.crt"; }

# A server that is a member holds the authority's key, so it needs no errand.
sign_own() {
  write_output "$RUN/etcd-client.key" 600 new_key
  write_output "$REPLY_FILE" 600 own_reply
}

install_certificate() {
  write_file "$DATASTORE_CLIENT.key" <"$RUN/etcd-client.key"
  write_output "$DATASTORE_CLIENT.crt" 600 openssl x509 -in "$REPLY_FILE"
  write_output "$KUBE/pki/etcd/ca.crt" 600 sed '1,/^-----END/d' "$REPLY_FILE"
  rm "$RUN/etcd-client.key"
}

if is_declared_member && ! { is_sound "$DATASTORE_CLIENT" && same_content "$DATASTORE_PKI/ca.crt" "$KUBE/pki/etcd/ca.crt"; }; then sign_own; fi
if [[ -f $RUN/etcd-client.key && -s $REPLY_FILE ]]; then install_certificate; fi
[[ -f $DATASTORE_CLIENT.crt ]] || require_reply

# HAProxy and the API server read these only when they start.
if ! cat "$DATASTORE_CLIENT".{crt,key} | same_as "$STATE/etcd-client.pem"; then
  # etcd may have been restored to other keys for Secrets. Without this file the API does not start until step 59 has them.
  rm -f "$ENCRYPTION_CONFIG"
  stop_haproxy
  stop_pods '^kube-apiserver$'
  write_output "$STATE/etcd-client.pem" 600 cat "$DATASTORE_CLIENT".{crt,key}
fi

read -ra addresses <<<"$MEMBERS"
apply_haproxy <<EOF
listen etcd
  bind 127.0.0.1:$DATASTORE_PROXY_PORT
  option httpchk GET /readyz
$(back_ends 2379 "ca-file $KUBE/pki/etcd/ca.crt crt $STATE/etcd-client.pem" "${addresses[@]}")
EOF

only_waiting
id=$(await "etcd to answer" "$READY_SECONDS" etcd_get id 2>"$RUN/reach.log") || fail "This server does not reach etcd, at $MEMBERS:" \
  "$(etcd_complaint "$RUN/reach.log")" \
  "Check that it can reach their port 2379, and run \`pulumi up\` again."
accept_cluster_id "$id"
reseal_keys
