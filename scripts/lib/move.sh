# shellcheck shell=bash
# A member of etcd that has a new address.

# Exists once a run has chosen another member's data for a reset of etcd. This member's data must not serve again.
export SUPERSEDED=$STATE/superseded

# at_node_data ro|rw COMMAND...: runs COMMAND with the node's data in $DATA_DIR, also where that data is on a disk which a
# re-imaged card has yet to take into use.
at_node_data() {
  if disk_brings_data && [[ $(root_data) == none ]]; then on_disk "$1" as_data_folder "${@:2}"; else "${@:2}"; fi
}

# The same, for a halted member. Only the node's service mounts its data disk at boot.
with_node_data() {
  mount_disk_if_present
  at_node_data "$@"
}

# For on_disk.
as_data_folder() { DATA_DIR=$DISK SNAPSHOT_DIR='' "$@"; }

# joined_address DATA: prints the address by which the cluster knows this node, if the host can tell. A re-imaged card, or
# a member that has never been Ready, has no record of it. etcd's database then shows an address that the host has lost.
joined_address() {
  local address
  address=$(setting "$STATE/joined" NODE_IP)
  if [[ -z $address && $1 == etcd ]]; then
    if ! address=$(at_node_data ro stored_address) || interface_of "$address" >/dev/null; then address=''; fi
  fi
  echo "$address"
}

# works_at_old_address DATA ADDRESS: whether a member of this cluster works at an address that this member has lost.
# If this host's card is a copy, that is the original.
works_at_old_address() {
  [[ $1 == etcd && -n $2 ]] && ! interface_of "$2" >/dev/null && at_node_data ro member_works "$2"
}

readable_revision() {
  DATABASE=$(etcd_folder)/member/snap/db
  [[ -s $DATABASE ]] && stored_revision
}

stored_address() {
  DATABASE=$(etcd_folder)/member/snap/db
  [[ -s $DATABASE ]] && stored_members | tr '{' '\n' | grep -E "\"name\":\"$NODE_NAME-[0-9a-f]{8}\"" | peer_addresses | sed -n 1p
}

# Sets DATABASE to the file in which etcd keeps its data. etcd locks that file for as long as it runs.
require_stopped_database() {
  DATABASE=$(etcd_folder)/member/snap/db
  [[ -s $DATABASE ]] || fail "etcd's database, $DATABASE, is missing, so etcd was not reset." "$(to_go_without)"
  flock --shared --wait 60 "$DATABASE" true ||
    fail "etcd still runs on this host, although its service was stopped." "Reboot the host, and run \`pulumi up\` again."
}

# copy_as_snapshot FILE: of the database that require_stopped_database has found.
copy_as_snapshot() {
  if ! { (umask 077 && mkdir -p "${1%/*}" && cat "$DATABASE" >"$1.part") &&
    append_checksum "$1.part" && sync -d "$1.part" && mv "$1.part" "$1" && sync "${1%/*}"; }; then
    rm -f "$1.part"
    fail "etcd's database could not be copied to ${1%/*}, so etcd was not reset." \
      "Make room in that folder, and run \`pulumi up\` again."
  fi
}

to_go_without() { echo "To go on without this member's data, name another member in restore.survivor."; }

# After a reset, etcd has this member alone, and knows it by its present address.
record_reset() {
  write_lines "$STATE/joined" 600 "NODE_IP=$(own_address)" MEMBERS=1
  rm -f "$SUPERSEDED"
}

# Fails if the loaded bundle would start a member on data that etcd cannot use. `recover` deals with such a member
# first, unless its host did not answer then.
require_in_place() {
  local known
  [[ $(cluster_data) == etcd ]] || return 0
  known=$(setting "$STATE/joined" NODE_IP)
  if [[ -e $SUPERSEDED ]] ||
    [[ -n $known && -n ${ORDERED_ADDRESS:-} && $ORDERED_ADDRESS != "$known" && $ORDERED_ADDRESS != "$(own_address)" ]]; then
    fail "This member must join etcd anew, and the run has not readied it for that." "Run \`pulumi up\` again."
  fi
}
