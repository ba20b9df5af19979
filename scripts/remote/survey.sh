# shellcheck shell=bash
# Reports on the host, and changes nothing.

# For an operation that asks only what the host holds.
is_brief() { [[ ${BRIEF:-} == true ]]; }

report_host() {
  fact architecture "$(uname -m)"
  fact clock "$(date +%s)"
  fact machineId "$(cat /etc/machine-id 2>/dev/null)"
  fact bootId "$(</proc/sys/kernel/random/boot_id)"
  fact sshAddress "$SSH_ADDRESS"
  fact address "$(node_address)"
  global_addresses | cut -d' ' -f1,2 | facts interfaces
  release_files
}

report_mark() {
  fact owner "$(marked OWNER)"
  fact stack "$(marked STACK)"
  fact name "$(marked NODE_NAME)"
  [[ ! -f $STATE/destroyed ]] || facts destroyed <"$STATE/destroyed"
}

report_bundle() {
  local reasons
  facts settings <"$ACTIVE/settings"
  [[ ! -f $ACTIVE/orders ]] || facts orders <"$ACTIVE/orders"
  flag applied test -f "$STATE/applied"
  ! is_brief || return 0
  file_digests "$ACTIVE" "$ACTIVE/root" | facts digests
  reasons=$(drift)
  [[ -n $reasons ]] || return 0
  facts drift <<<"$reasons"
  flag renewalDue renewal_is_due
}

report_cluster() {
  local data
  data=$(cluster_data)
  flag inUse is_in_use
  fact data "$data"
  fact authority "$(cluster_authority)"
  fact joinedAddress "$(setting "$STATE/joined" NODE_IP)"
  fact joinedMembers "$(setting "$STATE/joined" MEMBERS)"
  flag running cluster_running
  flag permit test -e "$PERMIT"
  if ! is_serving; then
    [[ $data != etcd ]] || ! cluster_running || flag hasQuorum member_works 127.0.0.1
    return
  fi
  fact serving true
  [[ $ROLE == etcd ]] || report_view
}

main() {
  local declared_disk
  declared_disk=$(env | grep '^DATA_DISK' || true)
  report_host
  report_mark
  is_brief || run_hooks survey
  if [[ -e $ACTIVE ]]; then
    load_bundle "$ACTIVE"
    report_bundle
    # A newly declared disk may hold data too.
    read_settings <<<"$declared_disk"
  fi
  report_cluster
}
