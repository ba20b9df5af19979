# shellcheck shell=bash
# etcd's members, and its quorum.

peer_addresses() { grep -oE 'https://[^"]+:2380' | sed -E 's|https://\[?||; s|\]?:2380||'; }

member_addresses() { etcd_members | peer_addresses; }

# Of the list of members on standard input.
voters_among() { tr '{' '\n' | grep -vE '"isLearner": ?true' | peer_addresses; }

voter_addresses() { etcd_members | voters_among; }

# Sets `members` to the number of voters.
count_voters() { members=$(voter_addresses | wc -l); }

# Saves what nobody can ask once the API is down: the address by which the cluster knows this node, and etcd's size.
record_membership() {
  local members=0
  if [[ $(cluster_data) == etcd ]] && ! wait_for "$STALL_SECONDS" count_voters; then
    echo "etcd did not list its members, so this node keeps the number that it last saw."
    members=$(setting "$STATE/joined" MEMBERS)
  fi
  write_lines "$STATE/joined" 600 "NODE_IP=$(own_address)" "MEMBERS=${members:-0}"
}

# require_api [SECONDS]: waits for this server's API, by default for as long as a slow host takes to start it again.
require_api() {
  local said
  await "its API" "${1:-120}" api_ready && return
  said=$(SHOW_ERRORS=true api_ready 2>&1) || fail "Its API does not work: $said"
}

# For callers that do not try again. It waits out a stall, because one slow answer does not mean that the API is down.
# That is no use on a host that has lost the node's address.
api_works() { api_ready || { cluster_running && ! has_lost_address && wait_for "$STALL_SECONDS" api_ready; }; }

is_serving() { [[ $(cluster_data) == @(etcd|server) ]] && cluster_running && api_works; }

# Sets `members` and `nodes`, as JSON.
fetch_view() {
  members=$(etcd_members) && [[ -n $members ]] && nodes=$(as_admin "$(server_url 127.0.0.1)/api/v1/nodes?pretty=false")
}

# The cluster as this server sees it. If the server does not say, the cause is on standard error.
report_view() {
  local member members nodes
  wait_for "$STALL_SECONDS" fetch_view || SHOW_ERRORS=true fetch_view || return
  fact nodes "$nodes"
  fact members "$members"
  for member in $(peer_addresses <<<"$members"); do
    member_answers "$member" || member_answers "$member" || echo "$member" &
  done | facts silentMembers
}

# count_others ADDRESS: sets `others` to the number of voters but that one, and `healthy` to how many work.
count_others() {
  local member members
  others=0 healthy=0
  members=$(voter_addresses) || return 1
  for member in $members; do
    [[ $member != "$1" ]] || continue
    others=$((others + 1))
    if member_works "$member"; then healthy=$((healthy + 1)); fi
  done
}

# Whether etcd keeps its quorum while this member is stopped. Below three members it never can, and
# preview has said so.
can_be_spared() {
  local others healthy
  count_others "$(own_address)" && ((others < 2 || healthy > (others + 1) / 2))
}

# Whether etcd has a quorum once the member at address $1 has left.
can_do_without() {
  local others healthy
  count_others "$1" && ((healthy > others / 2))
}

# Saves $PARTITION for require_spare. The operator learns of a partition by asking the other servers. A member cannot
# tell by itself: if it is the only link between two others, it finds both of them healthy.
record_partition() {
  if [[ -n ${PARTITION:-} ]]; then write_file "$RUN/partition" <<<"$PARTITION"; else rm -f "$RUN/partition"; fi
}

# Fails if stopping this member would cost etcd its quorum. Call it just before the member is stopped.
require_spare() {
  [[ $(cluster_data) == etcd ]] && cluster_running && wait_for "$STALL_SECONDS" member_works 127.0.0.1 || return 0
  [[ ! -e $RUN/partition ]] || fail "Stopping this server would cost etcd its quorum: $(<"$RUN/partition")." \
    "Let the servers reach each other on ports 6443, 2379 and 2380, and under RKE2 on 9345. Then run \`pulumi up\` again."
  await "the other members of etcd to be healthy" 60 can_be_spared ||
    fail "Stopping this server would cost etcd its quorum: another server is down." \
      "Bring that server back, or remove its entry, and run \`pulumi up\` again."
}

member_is_gone() {
  local members
  members=$(member_addresses) && ! grep -qxF -- "$1" <<<"$members"
}
