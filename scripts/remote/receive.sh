# shellcheck shell=bash
# Claims the host, and takes in a bundle as its staged one: for each file a line with its path, and a
# line with its text, escaped as for printf's %b.

# may_erase ITS_OWNER
may_erase() { [[ $WIPE == true || (-n $REPLACES && $1 == "$REPLACES") ]]; }

refuse_foreign() {
  fail "The $1 holds another cluster, and was left as it is." \
    "To erase it, set nodes.$NODE_NAME.wipe: true and run \`pulumi up\` again."
}

is_adopted() { [[ -n $ADOPT && $(cluster_id) == "$ADOPT" ]]; }

claim_root() {
  if root_is_ours || ! root_is_in_use; then return; fi
  may_erase "$(root_mark OWNER)" || refuse_foreign host
  doing "erasing the earlier cluster"
  (
    if [[ -e $ACTIVE ]]; then
      # It may be other software than the host is about to get.
      source "$ACTIVE/lib.sh"
      load_bundle "$ACTIVE"
    fi
    remove_node
  )
}

claim_disk() {
  local disk_owner
  disk_brings_data || return 0
  disk_owner=$(disk_mark OWNER)
  if [[ $disk_owner == "$OWNER" ]]; then return; fi
  may_erase "$disk_owner" || refuse_foreign "data disk"
  doing "erasing the earlier cluster from the data disk"
  on_disk rw erase_disk
}

# For on_disk. A disk that is new to an adopted node may hold some other cluster.
adopt_disk() {
  [[ $(folder_cluster_id "$DISK") != "$ADOPT" ]] || MARK=$DISK/$DISK_OWN/mark write_mark
}

# unpack FOLDER: false if the input broke off. What errexit would catch is spelt out, since the caller tests it.
unpack() (
  umask 077
  while IFS= read -r path && [[ $path != end ]]; do
    IFS= read -r content
    path=$1/$path
    { [[ -d ${path%/*} ]] || mkdir -p "${path%/*}"; } && printf '%b' "$content" >"$path" || exit
  done <<<"$(cat)"
  [[ $path == end ]]
)

main() {
  local path
  lock
  # In memory until the host is claimed, for which its settings say where to look.
  arrived=$(mktemp -d /run/bramble-XXXXXX)
  trap 'rm -rf "$arrived"' EXIT
  unpack "$arrived" || fail "The whole bundle has not come." "Check that /run has room, and run \`pulumi up\` again."

  read_settings < <(grep -E '^DATA_(DIR|DISK)' "$arrived/settings")
  if ! is_adopted </dev/null; then
    claim_root </dev/null
  elif [[ $(disk_data </dev/null) != @(none|unknown) ]]; then
    on_disk rw adopt_disk </dev/null
  fi
  claim_disk </dev/null
  write_mark
  write_file "$STATE/enrolled" <<<"$ENROLLED"
  rm -rf "$STATE/incoming"
  mv "$arrived" "$STATE/incoming"
  rm -rf "$STAGED" "$LEFT_RUNNING"
  mv "$STATE/incoming" "$STAGED"
  sync -f "$STAGED"

  load_bundle "$STAGED"
  report_release
  begin_lists held
  [[ $RELEASE_SOURCE == artifacts ]] || return 0
  for path in "$(release_folder)"/*; do fact held "${path##*/}=$(digest <"$path")"; done
}
