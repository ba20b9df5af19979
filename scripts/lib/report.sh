# shellcheck shell=bash
# The facts that more than one visit reports.

report_host() {
  fact architecture "$(uname -m)"
  fact clock "$(date +%s)"
  fact machineId "$(text_of /etc/machine-id)"
  fact sshAddress "$SSH_ADDRESS"
  global_addresses | cut -d' ' -f1,2 | facts interfaces
  facts destroyed "$STATE/destroyed"
  facts removals "$STATE/removals"
  fact foreignVersion "$(foreign_version)"
  flag rebootDue reboot_is_due
  flag patchDue patch_is_due
  flag halfUpgraded is_half_upgraded
}

# How the host compares with its active bundle. In a subshell, so that the caller keeps the declared settings.
report_bundle() (
  reasons='' renewal=false
  begin_lists digests restartFiles stepDigests drift
  if [[ -e $ACTIVE ]]; then
    load_bundle "$ACTIVE"
    given_digests | facts digests
    # A worn card may have lost the list. That is drift, and the next run mends it.
    [[ ! -f $ACTIVE/files ]] || listed_files restart | facts restartFiles
    [[ ! -d $ACTIVE/user-steps ]] || step_digests | facts stepDigests
    reasons=$(drift)
  fi
  if [[ -n $reasons ]]; then
    facts drift <<<"$reasons"
    if renewal_is_due; then renewal=true; fi
  fi
  fact bundleDigest "$(text_of "$ACTIVE/digest")"
  flag renewalDue "$renewal"
)

report_mark() {
  fact owner "$(marked OWNER)"
  fact stack "$(marked STACK)"
  fact name "$(marked NODE_NAME)"
}

report_release() {
  release_files | facts releaseFiles
  release_images | facts releaseImages
}

# is_planned SETTING. A plan that chooses a restore gives LAST_RESTORE a new value, and one that resets etcd for a move
# gives LAST_MOVE one. Every other plan repeats the active values.
is_planned() {
  local value
  get_setting "$STAGED/orders" "$1"
  [[ -n $value && $value != "$(setting "$ACTIVE/orders" "$1")" ]]
}

# report_api DATA IS_RUNNING
report_api() {
  local view='' problem='' serving=false quorum=false
  if [[ $1 == @(etcd|server) ]] && $2 && api_works; then
    serving=true
    if [[ $ROLE != etcd ]] && ! view=$(report_view 2>&1); then
      problem="it did not list the nodes and members. $view" view=''
    fi
  elif [[ $1 == @(etcd|server) ]] && cluster_running; then
    # The API may have come up just now, and then there is no problem to tell.
    if problem=$(SHOW_ERRORS=true api_ready 2>&1); then problem=''; fi
    if [[ $1 == etcd ]] && member_works 127.0.0.1; then quorum=true; fi
  fi
  flag serving "$serving"
  flag hasQuorum "$quorum"
  fact apiProblem "$problem"
  fact revision "$([[ $1 != etcd || $serving == true ]] || at_node_data ro readable_revision)"
  if [[ -n $view ]]; then
    echo "$view"
  else
    fact nodes ''
    fact members ''
    begin_lists silentMembers
  fi
}

# Loads the settings that the host runs with, which say where its data is. The data disk's settings stay as declared,
# because a newly declared disk may hold data too.
load_running_settings() { [[ ! -e $ACTIVE ]] || load_bundle "$ACTIVE" 'DATA_DISK*'; }

# What the host holds, and how it is doing. In a subshell, so that the caller keeps the declared settings.
report_state() (
  fact bootId "$(</proc/sys/kernel/random/boot_id)"
  fact address "$(node_address)"
  load_running_settings
  facts settings "$ACTIVE/settings"
  facts runtimeSettings "$ACTIVE/orders"
  flag applied test -e "$ACTIVE" -a -f "$STATE/applied"
  flag restorePlanned is_planned LAST_RESTORE
  flag movePlanned is_planned LAST_MOVE

  data=$(cluster_data)
  flag inUse is_in_use
  fact data "$data"
  fact dataProblem "$([[ $data != unknown ]] || disk_data 2>&1 >/dev/null)"
  fact clusterId "$(cluster_id)"
  fact caDigest "$(ca_digest)"
  joined=$(joined_address "$data")
  fact joinedAddress "$joined"
  flag oldAddressWorks works_at_old_address "$data" "$joined"
  fact joinedMembers "$(setting "$STATE/joined" MEMBERS)"
  flag superseded test -e "$SUPERSEDED"
  if cluster_running; then running=true; else running=false; fi
  flag running "$running"
  flag permit test -e "$PERMIT"
  flag founding is_founding
  report_api "$data" "$running"
)
