# shellcheck shell=bash

# Lines of "interface address/prefix flags...".
global_addresses() {
  local _ interface address flags lines
  lines=$(ip -o "$@" address show scope global) || return
  while read -r _ interface _ address flags; do
    # The floating address is never the node's own.
    [[ -n $address && ${address%/*} != "${VIP:-}" ]] || continue
    echo "${interface%@*} $address $flags"
  done <<<"$lines"
}

interface_of() {
  local interface address _
  while read -r interface address _; do
    if [[ ${address%/*} == "$1" ]]; then
      echo "$interface"
      return
    fi
  done <<<"$(global_addresses)"
  return 1
}

# Prints the node's address in the cluster. That is the declared `address`, if there is one. Otherwise it is the first
# of these that the host holds: its `host`, the address that it had before, the one that SSH came in on, and the one on
# the interface of its default route.
node_address() {
  local candidate
  if [[ -n ${DECLARED_ADDRESS:-} ]]; then
    interface_of "$DECLARED_ADDRESS" >/dev/null && echo "$DECLARED_ADDRESS"
    return
  fi
  if interface_of "$DECLARED_HOST" >/dev/null; then
    echo "$DECLARED_HOST"
    return
  fi
  for candidate in "$(own_address)" "${SSH_ADDRESS:-}" "$(routed_address)"; do
    # An IPv6 address that a name happened to resolve to would not suit an IPv4 cluster.
    [[ $candidate != *:* ]] || continue
    if interface_of "$candidate" >/dev/null; then
      echo "$candidate"
      return
    fi
  done
  return 1
}

routed_address() {
  local interface
  interface=$(ip -4 route show default | sed -n '1s/.* dev \([^ ]*\).*/\1/p')
  global_addresses -4 | sed -n "s|^${interface:-[^ ]*} \([^/]*\)/.*|\1|p" | sed -n 1p
}

# port_is_open ADDRESS PORT. bash's error is dropped, since it would only say "Connection refused".
# shellcheck disable=SC2016  # the inner shell expands them
port_is_open() { timeout 3 bash -c ': <"/dev/tcp/$0/$1"' "$1" "$2" 2>/dev/null; }

url_host() {
  if [[ $1 == *:* ]]; then echo "[$1]"; else echo "$1"; fi
}

# https_url ADDRESS PORT
https_url() {
  if [[ $1 == *:* ]]; then echo "https://[$1]:$2"; else echo "https://$1:$2"; fi
}

# The address that step 10 has settled on.
own_address() { setting "$STATE/address" NODE_IP; }

has_lost_address() { [[ -n $(own_address) ]] && ! interface_of "$(own_address)" >/dev/null; }
