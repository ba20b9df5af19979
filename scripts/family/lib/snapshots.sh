# shellcheck shell=bash
# Snapshots of etcd.

snapshot_folder() { echo "${SNAPSHOT_DIR:-$DATA_DIR/$DEFAULT_SNAPSHOTS}"; }

# k3s makes only its default folder. Without the one that etcd-snapshot-dir names, every snapshot fails.
lacks_snapshot_folder() { [[ $ROLE == server && -n ${SNAPSHOT_DIR:-} && ! -d $SNAPSHOT_DIR ]]; }

make_snapshot_folder() {
  if lacks_snapshot_folder; then install -d -m 700 "$SNAPSHOT_DIR"; fi
}

drift_snapshot_folder() {
  if lacks_snapshot_folder; then echo "$SNAPSHOT_DIR is missing, so no snapshot can be saved"; fi
}

# save_snapshot NAME [FLAG...]: leaves what k3s said in `said`.
save_snapshot() { said=$("$BINARY" etcd-snapshot save --data-dir "$DATA_DIR" --name "$@" 2>&1); }

# take_snapshot PREFIX [plain]: prints the file's path.
take_snapshot() {
  local name file said began folder
  folder=$(snapshot_folder)
  name=$1-$(date -u +%Y%m%dT%H%M%SZ)
  began=$(($(date +%s) - 1))
  make_snapshot_folder
  if [[ ${2:-} == plain ]]; then
    save_snapshot "$name" --etcd-s3=false --etcd-snapshot-compress=false || said+=$'\n'"$PROGRAM failed."
  # While S3 does not work, k3s refuses to save a local snapshot too.
  elif ! save_snapshot "$name" && [[ $said == *S3* ]]; then
    note "S3 does not work, so this snapshot is not uploaded: $(tail -n 1 <<<"$said" | redact)" >&2
    save_snapshot "$name" --etcd-s3=false || said+=$'\n'"$PROGRAM failed without S3 too."
  fi
  # Look for the file, because k3s reports success even for a snapshot that it could not write.
  for file in "$folder/$name"-*; do
    [[ $file == *.part || ! -s $file ]] || { echo "$file" && return; }
  done
  fail "$PROGRAM saved no snapshot in $folder." ${said:+"$(telling_lines <<<"$said")"} "$(log_excerpt "$SERVER_UNIT" "$began")" \
    "Check that the folder can be written and has room, and try again."
}
