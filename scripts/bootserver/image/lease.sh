#!/bin/sh
# shellcheck shell=dash disable=SC2154 # udhcpc sets the variables
# Called by the initramfs's DHCP client: gives the interface the address that the router has offered.
[ "$1" = bound ] || exit 0

ip -4 address flush dev "$interface"
ip address add "$ip/${mask:-24}" dev "$interface"
[ -z "$router" ] || ip route add default via "${router%% *}" dev "$interface"
for server in $dns; do echo "nameserver $server"; done >/etc/resolv.conf
