# shellcheck shell=bash
# The `files` setting. A bundle lists them as "MODE NAME PATH", and holds each under its NAME.
# Every path that was written has a folder in $ORIGINALS, with the path and with what was there before.

export USER_FILES=$STATE/files ORIGINALS=$STATE/originals

# has_user_files BUNDLE
has_user_files() { [[ -f $1/root$USER_FILES/list ]]; }

# user_files BUNDLE
user_files() { ! has_user_files "$1" || cat "$1/root$USER_FILES/list"; }

# user_file_in_place BUNDLE MODE NAME PATH. The boot partition's filesystem keeps no modes.
user_file_in_place() {
  [[ ! -L $4 ]] && same_content "$1/root$USER_FILES/$3" "$4" &&
    { ((8#$(stat -c %a "$4") == 8#$2)) || [[ $(stat -f -c %T "$4") == msdos ]]; }
}

keep_original() {
  local record
  record=$ORIGINALS/$(digest <<<"$1")
  [[ ! -f $record/path ]] || return 0
  rm -rf "$record"
  mkdir -p "$record"
  if [[ -e $1 || -L $1 ]]; then cp -a "$1" "$record/original"; fi
  sync -f "$record"
  write_file "$record/path" <<<"$1"
}

# restore_originals [WANTED]: puts back what was at each path before, except for the paths in WANTED, one a line.
restore_originals() {
  local record path
  for record in "$ORIGINALS"/*/path; do
    path=$(<"$record")
    record=${record%/*}
    if grep -qxF -- "$path" <<<"${1:-}"; then continue; fi
    if [[ -e $record/original || -L $record/original ]]; then
      mkdir -p "${path%/*}/"
      cp -aT --remove-destination "$record/original" "$path.bramble-new"
      mv -fT "$path.bramble-new" "$path"
      sync -f "${path%/*}/"
    elif [[ ! -d $path ]]; then
      rm -f "$path"
    fi
    # The path goes first. A half-deleted record that still had it would mean that there was no original.
    rm "$record/path"
    rm -rf "$record"
  done
}

drift_user_files() {
  local mode name path
  has_user_files "$ACTIVE" || return 0
  user_files "$ACTIVE" | while read -r mode name path; do
    user_file_in_place "$ACTIVE" "$mode" "$name" "$path" || echo "$path was changed"
  done
}

undo_user_files() { restore_originals; }
