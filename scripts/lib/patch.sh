# shellcheck shell=bash
# Whether a host can be patched. bin/patch.sh does the work.

# The first exists from the start of a patch's installation until the node is healthy again, also across a power cut.
# The second is written by bin/patch.sh when it has succeeded.
export PATCHING=$STATE/patching PATCH_RESULT=$RUN/patch-result

# Prints apt, zypper or dnf, or nothing.
package_manager() {
  if uses_apt; then
    echo apt
  elif has zypper; then
    echo zypper
  elif has dnf; then
    echo dnf
  fi
}

# lacks_room FOLDER COUNT: prints a complaint unless the folder has room for another copy of its COUNT largest files.
lacks_room() {
  local needed blocks size
  [[ -d $1 ]] || return 0
  needed=$(find "$1" -xdev -maxdepth 2 -type f -printf '%s\n' | sort -rn | sed -n "1,$2p" | paste -sd+)
  read -r blocks size <<<"$(stat -f -c '%f %S' "$1")"
  ((blocks * size >= ${needed:-0})) ||
    echo "$((blocks * size >> 20)) MB free in $1, and a new kernel needs about $(((needed >> 20) + 1)) MB there"
}

# /boot gets a new kernel and its initramfs beside the old ones. A Pi's firmware partition has its files replaced singly.
# A patch that has begun has already used that room, and must be able to finish.
boot_shortage() {
  [[ -e $PATCHING ]] || { lacks_room /boot 2 && lacks_room /boot/firmware 1; } | sed -n 1p
}

is_half_upgraded() { [[ -e $PATCHING ]] && uses_apt && dpkg_is_unfinished; }

survey_patch() {
  local unfit=false shortage=''
  if patch_is_due; then
    [[ -n $(package_manager) ]] || unfit=true
    shortage=$(boot_shortage)
  fi
  flag cannotPatch "$unfit"
  fact bootShortage "$shortage"
}
