# shellcheck shell=bash
# Tells which boot a netbooted node is in, and what that boot gave it. It changes nothing.

main() {
  require_ours
  fact bootId "$(</proc/sys/kernel/random/boot_id)"
  fact seed "$(text_of /var/lib/cloud/data/instance-id)"
  flag stepsDone systemctl is-active --quiet k3s-bootstrap.service
  sed -nE '/^(VERSION|FIXED|CANDIDATES|WANTED_SERVERS|ELECTION_PORT|DATA_DISK(_SUBVOLUME)?)=/p' "$ACTIVE/settings" |
    facts settings
  given_digests | facts digests
}
