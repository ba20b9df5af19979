# shellcheck shell=bash
# Claims the host, and takes in a bundle as its staged one: for each file a line with its path, and a
# line of base64.

claim() {
  if ! is_ours && is_in_use; then
    [[ $WIPE == true || (-n $REPLACES && $(setting "$MARK" OWNER) == "$REPLACES") ]] ||
      fail "The host holds another cluster, and was left as it is." \
        "To erase it, set nodes.$NODE_NAME.wipe: true and run \`pulumi up\` again."
    echo "step erase-earlier-cluster"
    (
      [[ ! -e $ACTIVE ]] || load_bundle "$ACTIVE"
      remove_node
    ) </dev/null
  fi
  write_mark
}

main() {
  local incoming=$STATE/incoming path content
  lock
  claim
  rm -rf "$incoming"
  while IFS= read -r path && [[ $path != end ]]; do
    IFS= read -r content
    (umask 077 && mkdir -p "$(dirname "$incoming/$path")" && base64 -d <<<"$content" >"$incoming/$path")
  done
  [[ $path == end ]] || fail "The connection ended before the whole bundle had come." "Run \`pulumi up\` again."
  rm -rf "$STAGED"
  mv "$incoming" "$STAGED"
  sync -f "$STAGED"

  load_bundle "$STAGED"
  release_files
  [[ $RELEASE_SOURCE == artifacts ]] || return 0
  for path in "$(release_folder)"/*; do fact held "${path##*/}=$(digest <"$path")"; done
}
