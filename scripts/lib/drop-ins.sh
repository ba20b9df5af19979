# shellcheck shell=bash

# remove_drop_in NAME: from whichever service has it, with the folder if that leaves it empty.
remove_drop_in() {
  local file
  for file in /etc/systemd/system/*.service.d/"$1"; do
    rm "$file"
    rmdir --ignore-fail-on-non-empty "${file%/*}"
  done
}
