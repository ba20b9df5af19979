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

[[ ! -e $STATE/restoring ]] || fail "k3s does not start: a restore has not finished." "Run \`pulumi up\`."
if [[ $ROLE == server && $(cluster_data) == @(none|sqlite) ]] && grep -qsx found "$PERMIT" && rm "$PERMIT"; then
  arguments+=(--cluster-init)
elif [[ -n $join && $(cluster_data) != sqlite ]]; then
  arguments+=(--server "$(server_url "$join")")
elif [[ $ROLE == agent || ! -d $DATA_DIR/server/db/etcd/member/wal ]]; then
  fail "k3s does not start: this node has no data, no permit to found a cluster and no server to join." \
    "Run \`pulumi up\`."
fi

start_fingerprint | write_file "$RUN/started-with"
# k3s gets the unit's environment, without the bundle's settings.
mapfile -t exported < <(compgen -e)
export -n "${exported[@]}"
export "${environment[@]}"
exec "$K3S" "$ROLE" "${arguments[@]}"
