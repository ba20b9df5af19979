# shellcheck shell=bash
# The mark says which stack a host belongs to, and under which name. A data disk carries a copy.

export MARK=$STATE/mark

mark_is_damaged() {
  local value
  get_setting "$MARK" NODE_NAME
  [[ -e $ACTIVE && -z $value ]]
}

# root_mark KEY. The active bundle names the stack and the node too, so a damaged mark does not disown the host.
root_mark() {
  if ! mark_is_damaged; then
    setting "$MARK" "$1"
  elif [[ $1 == NODE_NAME ]]; then
    setting "$ACTIVE/settings" "$1"
  else
    setting "$ACTIVE/owner" "$1"
  fi
}

drift_mark() { if mark_is_damaged; then echo "$MARK is damaged"; fi; }

root_is_ours() { [[ $(root_mark OWNER) == "$OWNER" && $(root_mark NODE_NAME) == "$NODE_NAME" ]]; }
disk_is_ours() { [[ $(disk_mark OWNER) == "$OWNER" && $(disk_mark NODE_NAME) == "$NODE_NAME" ]]; }

# A re-imaged host has no mark and no data on its root disk. In that case the data disk's mark decides which stack the
# host belongs to, unless another node is installed on the root disk.
disk_decides() {
  disk_brings_data && [[ $(root_data) == none ]] && { ! root_is_in_use || root_is_ours; }
}

# marked KEY
marked() {
  if disk_decides; then disk_mark "$1"; else root_mark "$1"; fi
}

is_ours() {
  if disk_decides; then disk_is_ours; else root_is_ours; fi
}

require_ours() {
  is_ours || fail "The host is not marked as node $NODE_NAME of this stack: it has changed since it was surveyed." \
    "Run \`pulumi up\` again."
}

# A host that was only ever staged holds nothing, whatever its mark says.
root_is_in_use() { [[ -e $ACTIVE || $(root_data) != none ]] || cluster_installed; }
is_in_use() { root_is_in_use || disk_brings_data; }

write_mark() {
  install -d -m 700 "$STATE"
  write_lines "$MARK" 600 FORMAT=1 "OWNER=$OWNER" "STACK=$STACK" "NODE_NAME=$NODE_NAME"
}

# Takes the cluster's software and Bramble's own files off the host. The mark goes last, so that an
# interrupted removal can be finished.
remove_node() {
  disable_units k3s-bootstrap.service
  mount_disk_if_present
  stop_backups
  uninstall_cluster
  run_hooks undo
  remove_listed_files "$STATE/installed"
  rm -rf /etc/systemd/system/k3s-bootstrap.service.d
  systemctl daemon-reload
  forget_failures 'k3s*' 'rke2-*'
  remove_except "$STATE" "$MARK" "$STATE/destroyed"
  rm -f "$MARK"
  remove_except "$RUN" "$RUN/lock"
  remove_if_empty "$STATE"
}
