# shellcheck shell=bash
# A server's first start: a founding, a restore, a join, or a move from SQLite to etcd. One that breaks off leaves files
# that look like a node's data, and from which k3s cannot go on. So each is recorded before it begins, and the next run
# clears away what it left. Data without such a record is never taken for unfinished.

# The record lies in the data folder, so that it moves with a data disk. Its KIND is found, restore, join or migrate.
export ATTEMPT=server/bramble-attempt

export TOKENS_REMEDY="Set \`token\` from the file beside the snapshot, and run \`pulumi up\` again."

# attempt_in FOLDER
attempt_in() { setting "$1/$ATTEMPT" KIND; }

# k3s saves the cluster's keys in etcd as soon as that works. Without them it never starts again.
has_saved_keys() {
  local database=$1/server/db/etcd/member/snap/db
  [[ -e $database ]] || return 1
  # Only grep's "no match" means that the keys are missing. A database that cannot be read may hold anything.
  grep -qaF /bootstrap/ "$database" || (($? != 1))
}

# has_unfinished_etcd FOLDER: whether its etcd data, if it has any, has never been a whole cluster's.
has_unfinished_etcd() {
  [[ -e $1/$ATTEMPT ]] || return 1
  case $(attempt_in "$1") in
    found) ! has_saved_keys "$1" ;;
    restore) true ;;
    migrate) is_half_migrated "$1" ;;
    *) false ;;
  esac
}

# k3s copies the SQLite file to etcd key by key, and renames the file at the end. If both names exist, there is no
# telling how far it got, and the move does not count as unfinished.
is_half_migrated() {
  local file=$1/server/db/state.db
  [[ -d $1/server/db/etcd/member/wal && $(attempt_in "$1") == migrate ]] || return 1
  if [[ -e $file ]]; then [[ ! -e $file.migrated ]]; else [[ -e $file.migrated ]] && ! has_saved_keys "$1"; fi
}

# Whether this host has begun to found the cluster, and no run has seen its API work yet.
is_founding() {
  local folder value
  get_setting "$ACTIVE/settings" DATA_DIR
  for folder in "${DATA_DIR:-$DEFAULT_DATA_DIR}" "$value"; do
    if [[ -e $folder/$ATTEMPT && $(attempt_in "$folder") == @(found|migrate) ]]; then return; fi
  done
  return 1
}

# begin_attempt KIND: records the attempt, if the host is blank or is about to move from SQLite to etcd.
begin_attempt() {
  local kind file kept=()
  case $1:$(cluster_data) in
    found:sqlite) kind=migrate ;;
    *:none) kind=$1 ;;
    *) return 0 ;;
  esac
  [[ -d $DATA_DIR/server ]] || install -d -m 700 "$DATA_DIR/server"
  # Certificate authorities that the user has put there.
  for file in "$DATA_DIR"/server/tls/{,etcd/}*.{crt,key,pem}; do kept+=("KEEP=${file#"$DATA_DIR"/}"); done
  write_lines "$DATA_DIR/$ATTEMPT" 600 "KIND=$kind" "${kept[@]}"
  sync -f "$DATA_DIR/server"
}

end_attempt() {
  [[ -e $DATA_DIR/$ATTEMPT ]] || return 0
  sync -f "$DATA_DIR/server"
  rm "$DATA_DIR/$ATTEMPT"
  sync -f "$DATA_DIR/server"
}

is_attempt_unfinished() {
  [[ $(attempt_in "$DATA_DIR") == @(found|restore|join) && $(folder_data "$DATA_DIR") == none ]] || is_half_migrated "$DATA_DIR"
}

# k3s fetches all of these again when it starts.
remove_agent_credentials() { rm -f "$DATA_DIR"/agent/*.{crt,key,kubeconfig} "$DATA_DIR"/agent/etc/*load-balancer.json; }

set_etcd_aside() { mv -T "$DATA_DIR/server/db/etcd" "$DATA_DIR/server/db/etcd-set-aside-$(date -u +%Y%m%dT%H%M%SZ)"; }

# Leaves the host as it was before an attempt that did not finish.
clear_attempt() {
  local kind server=$DATA_DIR/server
  local -a kept
  # Where earlier releases recorded a restore.
  if [[ -e $STATE/restoring ]]; then
    write_file "$DATA_DIR/$ATTEMPT" <<<KIND=restore
    rm "$STATE/restoring"
  fi
  is_attempt_unfinished || return 0
  stop_units "$SERVER_UNIT"
  # k3s may have finished just before it stopped.
  is_attempt_unfinished || return 0

  kind=$(attempt_in "$DATA_DIR")
  echo "Clearing away what an earlier attempt to $kind has left."
  if [[ $kind == migrate && ! -e $server/db/state.db ]]; then mv "$server"/db/state.db{.migrated,}; fi
  if [[ -d $server/db/etcd/member/wal ]]; then set_etcd_aside; fi
  remove_folder "$server/db/etcd"
  [[ $kind != migrate ]] || return 0

  mapfile -t kept < <(setting "$DATA_DIR/$ATTEMPT" KEEP)
  remove_folder "$server/tls" "${kept[@]/#/"$DATA_DIR"/}"
  rm -rf "$server"/{cred,token,node-token,agent-token,db/reset-flag}
  remove_agent_credentials
  # If a restore's record stayed, the next run would clear away any data that the user later puts here by hand.
  if [[ $ROLE != server || $kind == restore ]]; then end_attempt; fi
}
