# shellcheck shell=bash
# Tells which boot a netbooted node is in, and what that boot gave it. It changes nothing.

main() {
  is_ours && [[ -e $ACTIVE ]] || fail "It has not begun the steps of this stack's node $NODE_NAME."
  fact bootId "$(</proc/sys/kernel/random/boot_id)"
  fact seed "$(text_of /var/lib/cloud/data/instance-id)"
  ip -o link | sed -n 's|.*link/ether \([^ ]*\).*|\1|p' | facts macs
  flag stepsDone systemctl is-active --quiet k3s-bootstrap.service
  sed -nE '/^(VERSION|FIXED|CANDIDATES|WANTED_SERVERS|ELECTION_PORT|DATA_DISK(_SUBVOLUME)?)=/p' "$ACTIVE/settings" |
    facts settings
  given_digests | facts digests
}
