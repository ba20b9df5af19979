# shellcheck shell=bash
# The mark says which stack a host belongs to, and under which name.

export MARK=$STATE/mark

is_ours() { [[ $(setting "$MARK" OWNER) == "$OWNER" && $(setting "$MARK" NODE_NAME) == "$NODE_NAME" ]]; }

require_ours() {
  is_ours || fail "The host is not marked as node $NODE_NAME of this stack: it has changed since it was surveyed." \
    "Run \`pulumi up\` again."
}

# A host that was only ever staged holds nothing, whatever its mark says.
is_in_use() { [[ -e $ACTIVE || $(cluster_data) != none ]] || cluster_installed; }

write_mark() {
  install -d -m 700 "$STATE"
  printf '%s\n' FORMAT=1 "OWNER=$OWNER" "STACK=$STACK" "NODE_NAME=$NODE_NAME" | write_file "$MARK"
}

# Takes the cluster's software and Bramble's own files off the host. The mark goes last, so that an
# interrupted removal can be finished.
remove_node() {
  systemctl disable --now --quiet k3s-bootstrap.service 2>/dev/null || true
  uninstall_cluster
  run_hooks undo
  remove_listed_files "$STATE/installed"
  rm -rf /etc/systemd/system/k3s-bootstrap.service.d
  systemctl daemon-reload
  systemctl reset-failed 'k3s*' 2>/dev/null || true
  remove_except "$STATE" "$MARK" "$STATE/destroyed"
  rm -f "$MARK"
  remove_except "$RUN" "$RUN/lock"
  rmdir "$STATE" 2>/dev/null || true
}
