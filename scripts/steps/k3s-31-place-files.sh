#!/bin/bash
# Puts the `files` on the host, and gives back what was there before those that are no longer listed.
source "$BRAMBLE_LIB"

{ has_user_files "$BUNDLE" || [[ -d $ORIGINALS || -d $BACKUP_STATE ]]; } || exit 0

# Here, because a node without `backup` has none of its steps, and step 50 takes its units away.
is_backed_up || retire_backups

restore_originals "$(user_files "$BUNDLE" | cut -d' ' -f3-)"

while read -r mode name path; do
  [[ ! -d $path ]] || fail "files: $path is a folder on this host." "Give the path of a file."
  keep_original "$path"
  if user_file_in_place "$BUNDLE" "$mode" "$name" "$path"; then continue; fi
  doing "writing $path"
  write_file "$path" "$mode" <"$BUNDLE/root$USER_FILES/$name"
done < <(user_files "$BUNDLE")
