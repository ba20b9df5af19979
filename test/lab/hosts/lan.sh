# shellcheck shell=bash
# The LAN: a bridge in a network namespace with no other interface, and the servers on it.

create_lan() {
  if ! lan_exists; then
    delete_lan
    ip netns add "$LAN"
  fi
  ip -n "$LAN" link show br0 &>/dev/null || ip -n "$LAN" link add br0 address 02:77:00:00:00:01 type bridge
  ip -n "$LAN" address replace "$SUBNET.1/24" dev br0
  ip -n "$LAN" address replace "$SECOND_SUBNET.1/24" dev br0
  ip -n "$LAN" link set br0 up
  ip -n "$LAN" link set lo up
  # A router with no route answers "unreachable" at once, where a plain host would stay silent.
  on_lan tee /proc/sys/net/ipv4/ip_forward <<<1 >/dev/null
}

delete_lan() { [[ ! -e $LAN_PATH ]] || ip netns delete "$LAN"; }

# One attempt to kill all that runs on the LAN. Succeeds once nothing does.
empty_lan() {
  local pids
  lan_exists || return 0
  mapfile -t pids < <(ip netns pids "$LAN")
  ((${#pids[@]})) || return 0
  kill -KILL "${pids[@]}" 2>/dev/null
  return 1
}

# answers ADDRESS PORT
answers() { on_lan timeout 1 bash -c ": </dev/tcp/$1/$2" 2>/dev/null; }

# Only this lab's hosts trust the authority, and its key is gone once it has signed.
create_certificates() {
  local tls=$STATE/tls.partial
  local request=(openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 3650)
  [[ ! -d $STATE/tls ]] || return 0
  mkdir -p "$tls"
  {
    "${request[@]}" -subj "/CN=Bramble lab" -keyout "$tls/ca.key" -out "$tls/ca.crt" &&
      "${request[@]}" -subj /CN=github.com -CA "$tls/ca.crt" -CAkey "$tls/ca.key" \
        -addext "subjectAltName=DNS:github.com,DNS:get.pulumi.com,IP:$SUBNET.1" -addext basicConstraints=CA:FALSE \
        -keyout "$tls/server.key" -out "$tls/server.crt"
  } 2>"$tls/log" || die "openssl could not make the lab's certificates: $(<"$tls/log")"
  rm "$tls/ca.key" "$tls/log"
  mv "$tls" "$STATE/tls"
}

start_server() {
  if answers "$SUBNET.1" 443; then return; fi
  create_certificates
  mkdir -p "$STATE/www"
  touch "$STATE/requests.log"
  on_lan env -C / setsid --fork node "$HOSTS/../server/serve.js" "$STATE" "$SUBNET.1" \
    </dev/null &>"$STATE/server.log"
  eventually "the lab's server, whose log is $STATE/server.log" 30 answers "$SUBNET.1" 443
}

# A home router's DHCP, with a reservation for each host. It gives no other address, and no DNS.
start_dhcp() {
  local address host options=()
  [[ -z $(on_lan ss -Huln 'sport = :67') ]] || return 0
  while read -r address host; do options+=(--dhcp-host="$(mac_address "$host"),$address"); done < <(host_names)
  on_lan dnsmasq --conf-file=/dev/null --pid-file --user=root --port=0 --interface=br0 --no-ping \
    --dhcp-authoritative --dhcp-range="$SUBNET.0,static,12h" --dhcp-leasefile="$STATE/leases" \
    --log-facility="$STATE/dhcp.log" "${options[@]}" </dev/null
}
