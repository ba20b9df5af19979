# shellcheck shell=bash disable=SC2154,SC2004  # load_backup_access fills `access`
# Making, checking and writing to a node's repositories.

export STORAGE_REMEDY="Check that the storage has its own disks mounted, and try again. If the backups are lost for good, \`bramble backup\` starts anew."

own_repositories() {
  [[ $ROLE != server ]] || echo cluster
  echo node
}

# ensure_repository node|cluster
ensure_repository() {
  local said
  if repository_exists "$1"; then return; fi
  doing "making the repository ${access[$1Url]}"
  said=$(restic_in "$1" init 2>&1) || fail "Could not make the repository ${access[$1Url]}:" "$(tail -n 4 <<<"$said")" \
    "Check that the login in \`backup\` may write there, and try again."
}

# require_repository node|cluster, for one that this node has opened before.
require_repository() {
  repository_exists "$1" || fail "The repository ${access[$1Url]} has vanished." "$STORAGE_REMEDY"
}

# Whether some other server runs, and so has made the cluster's repository.
joins_other_server() {
  local server
  [[ $ROLE == server ]] || return 0
  for server in $SERVERS; do
    if [[ $server != "$(own_address)" ]] && http_request --insecure --output /dev/null "$(server_url "$server")/"; then return; fi
  done
  return 1
}

# For a blank host that joins. Storage that lacks the cluster's repository too has lost its data or its own disk, so it
# cannot tell whether the node has backups. An agent can see that repository, although it cannot open it.
require_known_storage() {
  [[ -z ${access[folder]:-} ]] && ! repository_exists node || return 0
  access[unopenedUrl]=${access[nodeUrl]%/nodes/*}/cluster access[unopenedPassword]=none
  is_no_repository "$(probe_repository unopened)" || return 0
  fail "The storage has neither this node's backups nor ${access[unopenedUrl]}, which the servers have made." "$STORAGE_REMEDY"
}

# require_own_backups node|cluster CLUSTER_ID REMEDY, with the repository's backups on standard input. Another cluster's
# backups would be restored onto this one's nodes, and would lose their place as the latest.
require_own_backups() {
  local latest
  latest=$(jq -r --arg id "$2" 'map(select(.cluster != $id)) | last.time // empty')
  [[ -z $latest ]] || fail "The repository ${access[$1Url]} holds the backups of another cluster, the latest from $latest UTC." "$3"
}

# unless_locked node|cluster ARGUMENT...: restic_in, after clearing stale locks. It leaves restic's status in `status` and
# its complaints in `said`, and is false only if somebody else holds the repository.
unless_locked() {
  status=0
  said=$(restic_in "$@" 2>&1 >/dev/null) || status=$?
  if ((status == 0)) || [[ $said != *'already locked'* ]]; then return 0; fi
  restic_in "$1" unlock >/dev/null
  return 1
}

# save_to node|cluster KIND ARGUMENT...: one restic snapshot. All that one backup makes have its `backup_time`.
# restic takes another host's lock for stale after half an hour, so without `restic_seconds` this waits a little longer.
save_to() {
  local said status
  wait_for $((${restic_seconds:-0} > 0 ? 30 : 2100)) unless_locked "$1" backup --quiet --host "$NODE_NAME" \
    --time "${backup_time:?}" --tag "$2" --tag "cluster=$(cluster_id)" "${@:3}" || status=1
  # Status 3 is a snapshot that lacks some files. In a live volume, files come and go.
  if ((status == 3)); then
    [[ $2 != draft ]] || return 0
    grep -vE 'no such file or directory|^Warning: at least one source file' <<<"$said" | grep . >/dev/null || return 0
    mark_incomplete "$1" "$2" "$(realpath "${*: -1}")"
  fi
  ((status != 124 && status != 137)) || said+=$'\n'"It ran out of time or of memory."
  ((status == 0)) || fail "restic could not save ${*: -1}:" "$(tail -n 4 <<<"$said" | cut -c 1-300)"
}

# mark_incomplete node|cluster KIND PATH: a restore then prefers an older snapshot, and retention does not count this one.
mark_incomplete() {
  local id said status
  id=$(backups_in "$1" | jq -r --arg kind "$2" --arg path "$3" --arg node "$NODE_NAME" \
    'map(select(.kind == $kind and .path == $path and .node == $node)) | last.id')
  wait_for 300 unless_locked "$1" tag --add incomplete "$id" || status=1
  ((status == 0)) || fail "The snapshot $id of $3 lacks files, and could not be tagged as incomplete:" "$said" \
    "Delete it with \`restic forget\`, or a restore would take it for whole."
}

# forget_in node|cluster ARGUMENT...: while another server holds the repository, this is left to the next backup.
forget_in() {
  local said status
  unless_locked "$1" forget --quiet "${@:2}" || return 0
  ((status == 0)) || fail "restic could not delete old backups from ${access[$1Url]}:" "$(tail -n 4 <<<"$said" | cut -c 1-300)"
}

# apply_retention node|cluster GROUPS
apply_retention() {
  local rule options=()
  for rule in $BACKUP_KEEP; do options+=("--keep-$rule"); done
  forget_in "$1" --prune --host "$NODE_NAME" --tag "cluster=$(cluster_id)" --group-by "$2" "${options[@]}"
}
