# shellcheck shell=bash
# Where k3s keeps things, and what a host holds of it.

export ETC=/etc/rancher/$PROGRAM DEFAULT_DATA_DIR=/var/lib/rancher/$PROGRAM
export NODE_CONFIG=$ETC/config.yaml.d/10-bramble-address.yaml NODE_PASSWORD=/etc/rancher/node/password
# In the data folder.
export DEFAULT_SNAPSHOTS=server/db/snapshots

cluster_unit() {
  if [[ $ROLE == server ]]; then echo "$SERVER_UNIT"; else echo "$AGENT_UNIT"; fi
}

cluster_installed() {
  local file
  for file in {/etc,/usr/local/lib}/systemd/system/{"$SERVER_UNIT","$AGENT_UNIT"}; do
    if [[ -e $file ]]; then return; fi
  done
  return 1
}

# Whether k3s has a process, even one that is still starting.
cluster_running() {
  [[ $(systemctl show -p MainPID --value "$SERVER_UNIT" "$AGENT_UNIT") == *[1-9]* ]]
}

program_folder() { echo "${BINARY%/*}"; }

# image_folder DATA_FOLDER: where containers' layers are stacked.
image_folder() { echo "$1/agent/containerd"; }

# folder_data FOLDER: etcd, sqlite, agent or none. Volumes and snapshots that an uninstall kept do not count, and
# neither does what a server's unfinished first start has left.
folder_data() {
  if [[ -d $1/$BEFORE_RESET ]] || { [[ -d $1/server/db/etcd/member/wal ]] && ! has_unfinished_etcd "$1"; }; then
    echo etcd
  elif [[ -e $1/server/db/state.db ]] || is_half_migrated "$1"; then
    echo sqlite
  elif [[ -e $1/agent/kubelet.kubeconfig && -z $(attempt_in "$1") ]]; then
    echo agent
  else
    echo none
  fi
}

# As folder_data, for the folders that are mounted now.
root_data() {
  local folder value data=none
  get_setting "$ACTIVE/settings" DATA_DIR
  for folder in "${DATA_DIR:-}" "$value" "$DEFAULT_DATA_DIR"; do
    folder=${folder:-$DEFAULT_DATA_DIR}
    [[ ! -d $folder ]] || data=$(folder_data "$folder")
    [[ $data == none ]] || break
  done
  echo "$data"
}

# As root_data, but it also looks into a data disk that is not mounted. Prints unknown if that disk cannot be read.
cluster_data() {
  local data
  # Earlier versions of Bramble recorded an unfinished restore here.
  [[ ! -e $STATE/restoring ]] || { echo none && return; }
  data=$(root_data)
  if [[ $data == none ]]; then disk_data; else echo "$data"; fi
}

cluster_secrets() {
  local file
  for file in "$BUNDLE/root$ETC"/*-token; do
    if [[ -s $file ]]; then password_of "$(<"$file")"; fi
  done
}

# A token is a bare password, or K10<hash>::<user>:<password>.
password_of() {
  local token=$1
  if [[ $token == K10*::*:* ]]; then
    token=${token#*::}
    token=${token#*:}
  fi
  printf '%s\n' "$token"
}

drift_cluster() {
  local folder
  folder=$(release_folder)
  cluster_running || echo "$(cluster_unit) is not running"
  is_enabled "$(cluster_unit)" || echo "$(cluster_unit) is not enabled"
  [[ -f $BINARY && $(digest <"$BINARY") == "$(text_of "$folder/.verified")" ]] || echo "$BINARY was changed"
  [[ -f $folder/$(release_binary) ]] || echo "$folder was changed"
}

admin_kubeconfig() { cat "$ETC/$PROGRAM.yaml"; }

# Only agents are drained for an upgrade. A server's containers keep running through it.
must_be_drained() { [[ $ROLE == agent && -e $ACTIVE && $(setting "$ACTIVE/settings" VERSION) != "$VERSION" ]]; }
