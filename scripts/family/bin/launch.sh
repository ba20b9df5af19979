#!/bin/bash
# Starts k3s or RKE2 for systemd. On a blank disk, either founds a cluster unless it is told of a server to join.
# So this is the one place that starts it that way, and it uses the permit up.
mapfile -d '' -t environment < <(env -0)
source "${0%/*}/../lib.sh"
load_bundle "${0%/*}/.."

[[ $1 == "$ROLE" ]] || fail "This node's role is $ROLE, so $PROGRAM $1 does not start."
mapfile -t arguments < <(extra_arguments)
refuse_founding_arguments < <(extra_arguments)
join=$(setting "$STATE/join" JOIN_ADDRESS)
abandon_reset
data=$(cluster_data)
founds=false

# k3s would take a part of a cluster's data for the whole.
if [[ -d $DATA_DIR/server/db/etcd/member/wal && $data != etcd ]]; then
  fail "$PROGRAM does not start: its first start, or a restore, has not finished." "Run \`pulumi up\`."
fi

if [[ $ROLE == server && $data == etcd ]] && server=$(successor); then
  fail "$PROGRAM does not start: etcd was reset or restored without this server, and now runs at $server." \
    "List this host in \`nodes\` and run \`pulumi up\`, which sets its data aside. Otherwise re-image it."
fi

if [[ $ROLE == server && $data == @(none|sqlite) ]] && grep -qsx found "$PERMIT" && rm "$PERMIT"; then
  founds=true
  arguments+=(${FOUNDING_FLAG:+"$FOUNDING_FLAG"})
elif [[ -n $join && $data != sqlite ]]; then
  arguments+=(--server "$(supervisor_url "$join")")
elif [[ $ROLE == agent || ! -d $DATA_DIR/server/db/etcd/member/wal || -e $DATA_DIR/server/db/etcd/tombstone ]]; then
  # The tombstone is left by a member that etcd has removed. The program would set its data aside, and start blank.
  fail "$PROGRAM does not start: this node has no data, no permit to found a cluster and no server to join." \
    "Run \`pulumi up\`."
fi

if [[ $ROLE == server && $data == etcd && -e $CHANGING_TOKENS ]]; then
  try_next_token
  arguments+=(--token-file "$TRIED_TOKEN")
fi
secrets_key_is_loaded || yield_keys_to_datastore
$founds || ensure_encryption_config

remove_damaged_programs
write_output "$RUN/started-with" 600 start_fingerprint
# k3s gets the unit's environment, without the bundle's settings.
mapfile -t exported < <(compgen -e)
export -n "${exported[@]}"
export "${environment[@]}"
exec "$BINARY" "$ROLE" "${arguments[@]}"
