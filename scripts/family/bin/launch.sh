#!/bin/bash
# Starts k3s for systemd. k3s founds a cluster whenever it is told to, or told nothing, on a blank disk;
# so this is the one place that says --cluster-init, and it uses the permit up.
mapfile -d '' -t environment < <(env -0)
source "${0%/*}/../lib.sh"
load_bundle "${0%/*}/.."

[[ $1 == "$ROLE" ]] || fail "This node's role is $ROLE, so k3s $1 does not start."
mapfile -t arguments < <(extra_arguments)
refuse_founding_arguments < <(extra_arguments)
join=$(setting "$STATE/join" JOIN_ADDRESS)
data=$(cluster_data)

# k3s would take a part of a cluster's data for the whole.
if [[ -d $DATA_DIR/server/db/etcd/member/wal && $data != etcd ]]; then
  fail "k3s does not start: its first start, or a restore, has not finished." "Run \`pulumi up\`."
fi

if [[ $ROLE == server && $data == @(none|sqlite) ]] && grep -qsx found "$PERMIT" && rm "$PERMIT"; then
  arguments+=(--cluster-init)
elif [[ -n $join && $data != sqlite ]]; then
  arguments+=(--server "$(server_url "$join")")
elif [[ $ROLE == agent || ! -d $DATA_DIR/server/db/etcd/member/wal ]]; then
  fail "k3s does not start: this node has no data, no permit to found a cluster and no server to join." \
    "Run \`pulumi up\`."
fi

if [[ $ROLE == server && $data == etcd && -e $CHANGING_TOKENS ]]; then
  try_next_token
  arguments+=(--token-file "$TRIED_TOKEN")
fi
secrets_key_is_loaded || yield_keys_to_datastore

remove_damaged_programs
write_output "$RUN/started-with" 600 start_fingerprint
# k3s gets the unit's environment, without the bundle's settings.
mapfile -t exported < <(compgen -e)
export -n "${exported[@]}"
export "${environment[@]}"
exec "$K3S" "$ROLE" "${arguments[@]}"
