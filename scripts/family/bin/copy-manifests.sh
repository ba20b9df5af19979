#!/bin/bash
# Copies /etc/k3s-manifests into k3s's auto-deploy folder, once the API is up.
source "${0%/*}/../lib.sh"
load_bundle "${0%/*}/.."

# Whether it copied anything.
copy_changed() {
  local file target copied=1
  for file in /etc/k3s-manifests/*.y{a,}ml; do
    target=$DATA_DIR/server/manifests/${file##*/}
    if [[ -f $file ]] && ! same_content "$file" "$target"; then
      write_file "$target" <"$file" || fail "Could not write $target."
      echo "copied $file"
      copied=0
    fi
  done
  return "$copied"
}

files=(/etc/k3s-manifests/*.y{a,}ml)
((${#files[@]} > 0)) || exit 0
wait_for "$READY_SECONDS" api_ready || fail "The API did not come up, so nothing was copied."
# The path unit misses a change made while this runs.
for _ in {1..10}; do copy_changed || break; done
