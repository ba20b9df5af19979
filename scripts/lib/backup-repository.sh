# shellcheck shell=bash
# The restic repositories of `backup`. Each function takes "node" for the one with a node's volumes, or "cluster" for the
# one with etcd's snapshots and the tokens, which only servers can open.

export BACKUP_ACCESS=/var/lib/bramble/backup-access

# Fills `access` from the KEY=VALUE lines of standard input, up to an empty line. components/features/backup/access.ts
# writes them.
read_backup_access() {
  local line
  declare -gA access=()
  while IFS= read -r line && [[ -n $line ]]; do access[${line%%=*}]=${line#*=}; done
}

# The same, from the loaded bundle.
load_backup_access() {
  read_backup_access <"$BUNDLE/root$BACKUP_ACCESS"
  use_proxy
}

# write_ssh_config FOLDER. Nothing of root's own SSH setup counts, and only the declared host key is accepted.
write_ssh_config() {
  base64 -d <<<"${access[sftpKey]}" >"$1/key"
  echo "backups ${access[sftpHostKey]}" >"$1/known_hosts"
  printf '%s\n' "HostName ${access[sftpHost]}" "Port ${access[sftpPort]}" "User ${access[sftpUser]}" \
    "IdentityFile $1/key" 'IdentitiesOnly yes' 'BatchMode yes' 'HostKeyAlias backups' 'StrictHostKeyChecking yes' \
    "UserKnownHostsFile $1/known_hosts" 'GlobalKnownHostsFile /dev/null' 'CheckHostIP no' \
    'ConnectTimeout 20' 'ServerAliveInterval 30' 'ServerAliveCountMax 10' >"$1/ssh_config"
}

# restic_in node|cluster ARGUMENT...: runs restic, for at most `restic_seconds` and with the cache in `restic_cache`, if
# the caller has set those.
restic_in() (
  umask 077
  keys=$(mktemp -d "${RUN%/*}/bramble-restic-XXXXXX") || exit
  trap 'rm -rf "$keys"' EXIT
  options=(--no-cache) namespaces=(--uts)
  # GOGC and GOMAXPROCS trade speed for memory. The temporary packs would otherwise go to /tmp, which may be memory too.
  export RESTIC_REPOSITORY=${access[$1Url]} RESTIC_PASSWORD=${access[$1Password]} TZ=UTC GOGC=20 GOMAXPROCS=2
  if [[ -n ${restic_cache:-} ]]; then
    mkdir -p "$restic_cache"/{restic,tmp}
    options=(--cache-dir "$restic_cache/restic" --cleanup-cache)
    export TMPDIR=$restic_cache/tmp
  fi
  export AWS_ACCESS_KEY_ID=${access[s3AccessKey]:-} AWS_SECRET_ACCESS_KEY=${access[s3SecretKey]:-}
  export AWS_DEFAULT_REGION=${access[s3Region]:-}
  if [[ -n ${access[s3Authority]:-} ]]; then
    base64 -d <<<"${access[s3Authority]}" >"$keys/authority.pem"
    options+=(--cacert "$keys/authority.pem")
  fi
  if [[ -n ${access[sftpHost]:-} ]]; then
    write_ssh_config "$keys"
    options+=(--option "sftp.command=ssh -F $keys/ssh_config backups -s sftp")
  fi
  # To find out whether a lock of this host is stale, restic sends SIGHUP to the process id in it. After a power cut
  # that id may be any process's, so `unlock` gets to see none. Only one backup runs on a node at a time.
  [[ $2 != unlock ]] || namespaces+=(--pid --fork --kill-child)
  # restic tells its own host's locks by the host name, and several Pis may all be called raspberrypi.
  # shellcheck disable=SC2016  # for the inner shell
  timeout --foreground -k 5 "${restic_seconds:-0}" unshare "${namespaces[@]}" bash -c 'hostname "$0" && exec "$@"' \
    "${NODE_NAME:0:55}.bramble" restic "${options[@]}" "${@:2}"
)

# mount_point_of PATH: prints where the filesystem is mounted that holds PATH, or would hold it.
mount_point_of() { findmnt --noheadings --output TARGET --target "$(nearest_folder "$1")" | tail -n 1; }

# A share that is not mounted leaves an empty folder on the root disk, in which restic would gladly start anew.
require_backup_folder() {
  local folder=${access[folder]:-}
  [[ -n $folder ]] || return 0
  # Listing it has systemd mount a share that is set to be mounted on demand.
  timeout -k 5 60 ls "$folder/" >/dev/null ||
    fail "backup.repository: the folder $folder is missing on this host, or does not answer." \
      "Mount the share or the disk, make that folder on it, and try again."
  [[ $(mount_point_of "$folder") != / ]] ||
    fail "backup.repository: $folder is on this host's root disk, so its share or disk is not mounted." \
      "Mount it, and try again."
}

# probe_repository node|cluster: prints restic's complaints. Told that there is no such bucket, newer versions would ask
# again for a quarter of an hour.
probe_repository() { restic_seconds=60 restic_in "$1" cat config --no-lock 2>&1 >/dev/null | sed '/bucket does not exist/q'; }

# is_no_repository COMPLAINTS. Before 0.17, restic has one exit status for all failures, so this goes by its words.
is_no_repository() {
  grep -qE 'unable to open config file: .*(does not exist|no such file or directory)|The specified bucket does not exist' <<<"$1"
}

# repository_exists node|cluster: false only if the storage has answered that there is none. Any doubt ends the script.
repository_exists() {
  local said url=${access[$1Url]}
  require_backup_folder
  said=$(probe_repository "$1") && return
  if is_no_repository "$said"; then return 1; fi
  [[ $said != *'wrong password'* ]] || fail "backup.password does not open the repository $url." \
    "Put back the password that it was made with. To use a new password, name a new backup.repository too."
  fail "Could not reach the repository $url, so it is not known what it holds." \
    "$(grep -vE '^Is there a repository|^(s3|sftp):|received, cleaning up|context canceled' <<<"$said" | tail -n 3 |
      cut -c 1-300 | grep . || echo "It did not answer within a minute.")" \
    "Check that the storage is on, and the address and the login in \`backup\`. Then try again."
}

# backups_in node|cluster: prints Bramble's snapshots as a JSON list, the oldest first. `kind` is etcd, volume,
# list or draft. A snapshot is not `whole` if restic could not read all of its files.
backups_in() {
  restic_in "$1" snapshots --no-lock --json | jq -c '[(. // [])[] | (.tags // []) as $tags | {
      id, time: .time[:19], node: .hostname, path: .paths[0], ownDisk: ($tags | any(. == "own-disk")),
      whole: ($tags | all(. != "incomplete")),
      kind: ($tags[] | select(IN("etcd", "volume", "list", "draft"))),
      cluster: ($tags[] | select(startswith("cluster=")) | ltrimstr("cluster="))
    }] | sort_by(.time)'
}

# backups_until TIME: of the list on standard input, those that are no later. TIME may end after the day or the minute.
backups_until() { jq -c --arg until "$1" 'map(select(.time[:$until | length] <= $until))'; }

# cluster_backup TIME: prints the id and the time of the latest backup of etcd until then, or nothing.
cluster_backup() {
  repository_exists cluster || return 0
  backups_in cluster | backups_until "$1" | jq -r 'map(select(.whole)) | last // empty | "\(.id) \(.time)"'
}

# cluster_backup_file ID NAME
cluster_backup_file() { restic_in cluster dump --no-lock "$1" "/$2"; }

# A restic that the user has installed by other means will do too.
install_backup_tools() {
  local tool absent=()
  for tool in restic jq hostname; do has "$tool" || absent+=("$tool"); done
  install_packages "${absent[@]}"
}
