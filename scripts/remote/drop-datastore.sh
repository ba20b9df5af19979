# shellcheck shell=bash
# Lets a stopped server that etcd no longer lists join again, in the role of its staged bundle.

main() {
  lock
  require_ours
  load_bundle "$STAGED"
  if cluster_running; then fail "Its service was started again." "Run \`pulumi up\` again."; fi
  rm -f "$STATE/applied" "$PREVIOUS"
  with_node_data rw drop_datastore
  rm -f "$STATE/joined" "$SUPERSEDED"
}
