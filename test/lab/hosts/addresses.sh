# shellcheck shell=bash
# Giving a host another address, as a router's DHCP does.

# plug_in ADDRESS: run in a host's network namespace. Its gateway is the first address of the same subnet.
plug_in() {
  ip link set eth0 down
  ip -4 address flush dev eth0
  # As a DHCP client does, it tells the LAN, where another host may have had the address a moment ago.
  echo 1 >/proc/sys/net/ipv4/conf/eth0/arp_notify
  ip address add "$1/24" dev eth0
  ip link set eth0 up
  ip route add default via "${1%.*}.1"
}

# The names pi-N and pi-N.local follow, inside `lab run`. The file is rewritten in place, because it is mounted there.
publish_address() {
  local file=$STATE/etc-hosts text
  # shellcheck disable=SC2094  # that descriptor is only for the lock
  {
    flock 8
    text=$(sed -E "s/^\S+ ($1 $1\.local)$/$(address "$1") \1/" "$file")
    echo "$text" 1<>"$file"
    truncate --size "$(wc -c <<<"$text")" "$file"
  } 8<"$file"
}

# forget_address HOST: it has its usual address again, from its next boot on.
forget_address() {
  [[ -e $STATE/hosts/$1/address ]] || return 0
  rm "$STATE/hosts/$1/address"
  publish_address "$1"
}

# change_address HOST ADDRESS
change_address() {
  local last=${2##*.}
  if [[ ${2%.*} != @("$SUBNET"|"$SECOND_SUBNET") || ! $last =~ ^[1-9][0-9]{0,2}$ ]] || ((last < 2 || last > 254)); then
    die "An address is from $SUBNET.2 to $SUBNET.254, or from $SECOND_SUBNET.2 to $SECOND_SUBNET.254, not '$2'."
  fi
  if has_profile "$1" pios || is_vm "$1"; then die "A pios host or a virtual machine cannot get another address."; fi
  echo "$2" >"$STATE/hosts/$1/address"
  publish_address "$1"
  is_on "$1" || return 0
  nsenter --net="/proc/$(pgrep --parent "$(supervisor "$1")")/ns/net" bash -ec "$(declare -f plug_in); plug_in $2"
}
