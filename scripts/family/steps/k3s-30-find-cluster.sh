#!/bin/bash
# Finds the server to join through. A search that fails never makes this node the founder.
source "$BRAMBLE_LIB"

read_settings <"$STATE/address"
clear_attempt
expected=$(text_of "$EXPECTED_ID")
[[ -n $expected ]] || expected=$(cluster_id)
others=()
for server in $SERVERS; do
  [[ $server == "$NODE_IP" || $server == "$DECLARED_HOST" ]] || others+=("$server")
done
declare -A why_not

is_address() { [[ $1 == *:* || $1 =~ ^[0-9.]+$ ]]; }

# Whether address $1 may be that of one of the other servers. Behind a name there may be any.
may_be_listed() {
  local server
  for server in "${others[@]}"; do
    if [[ $server == "$1" ]] || ! is_address "$server"; then return; fi
  done
  return 1
}

# Whether server $1 is of this cluster and ready for this node. Leaves the reason why not in `why_not`.
# Sets `join_address` to its address: k3s cannot look up .local names, and a server's certificate may lack any other.
accepts_us() {
  local ca_file=$RUN/authority.crt status family="" user=node route=readyz
  [[ $ROLE == agent ]] || user=server route=server-bootstrap
  # A name may also stand for addresses that the cluster does not use.
  is_address "$1" || [[ $NODE_IP == *:* ]] || family=--ipv4
  if ! join_address=$(SHOW_ERRORS=true http_request --fail --insecure ${family:+"$family"} --output "$ca_file" --write-out '%{remote_ip}' \
    "$(supervisor_url "$1")/cacerts" 2>"$RUN/find.log"); then
    why_not[$1]="does not answer: $(sed -n '1s/^curl: ([0-9]*) //p' "$RUN/find.log")"
    return 1
  fi
  why_not[$1]="belongs to another cluster"
  [[ -z $expected ]] || is_authority_of "$expected" "$(digest <"$ca_file")" || return 1
  # The name "localhost" is in every server's certificate, whatever this node calls the server.
  status=$(http_request --cacert "$ca_file" --connect-to "::$(url_host "$join_address"):" --output /dev/null \
    --write-out '%{http_code}' --header @<(credentials "$user" "$BUNDLE/root$ETC/$ROLE-token") \
    "$(supervisor_url localhost)/v1-$PROGRAM/$route") || { why_not[$1]="stopped answering" && return 1; }
  [[ $status != 401 ]] || refuser=$1
  why_not[$1]="is not ready (HTTP $status)"
  [[ $status == 200 ]]
}

find_server() {
  local server refuser=''
  for server in "${others[@]}"; do
    if accepts_us "$server"; then return; fi
  done
  # While a token is being replaced, one server may refuse what another takes.
  [[ -z $refuser ]] || $joined || fail "The server at $refuser:$JOIN_PORT refused this node's $ROLE token." \
    "Set the cluster's own token in the stack config, and run \`pulumi up\` again."
  join_address=
  for server in "${others[@]}"; do missing+="${missing:+; }$server ${why_not[$server]}"; done
  return 1
}

joined=false join_address='' missing=''
# An agent that is to become a server has yet to join etcd.
if [[ $(cluster_data) == etcd || ($ROLE == agent && $(cluster_data) == agent) ]]; then joined=true; fi
# A server that has data must not be sent to an address that it may hold itself.
[[ -z ${VIP:-} || $(cluster_data) == etcd ]] || others=("$VIP" "${others[@]}")

if [[ -e $PERMIT ]]; then
  rm -f "$STATE/join"
  begin_attempt "$(<"$PERMIT")"
  publish_leader "$NODE_IP"
  exit
elif $joined; then
  # After a power cut nobody answers yet, and k3s finds the others by itself.
  find_server || join_address=$(setting "$STATE/join" JOIN_ADDRESS)
  { [[ -n $join_address ]] && may_be_listed "$join_address"; } || join_address=${others[0]:-}
else
  only_waiting
  patience=$READY_SECONDS
  if unattended; then patience=0; fi
  await "a server to join" "$patience" find_server || fail "There is no server to join." \
    "$(for server in "${!why_not[@]}"; do echo "  $server:$JOIN_PORT ${why_not[$server]}."; done)" \
    "Check that this host can reach port $JOIN_PORT of the servers, and run \`pulumi up\` again."
  [[ $ROLE == agent ]] || begin_attempt join
fi

write_file "$STATE/join" <<<"JOIN_ADDRESS=$join_address"
[[ ${SERVERS%% *} != "$NODE_IP" ]] || ! $joined || join_address=$NODE_IP
publish_leader "${VIP:-${join_address:-$NODE_IP}}"
