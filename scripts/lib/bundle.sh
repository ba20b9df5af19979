# shellcheck shell=bash
# A bundle is a folder. Its `files` lists what goes on the host, as "MODE EFFECT PATH", from root/PATH.
# EFFECT is "restart" for a file that the service reads only when it starts.

# load_bundle FOLDER [PATTERN]: exports the bundle's settings, but for those that read_settings leaves alone.
load_bundle() {
  export BUNDLE=$1
  read_settings "${2:-}" <"$BUNDLE/settings"
  read_settings <"$BUNDLE/owner"
  # The file `orders` holds the runtime settings. A card has none. Its SERVERS has the addresses that the survey found,
  # and replaces the list that the bundle took from the config.
  [[ ! -f $BUNDLE/orders ]] || read_settings <"$BUNDLE/orders"
}

# A server that is being adopted, or whose card was re-imaged, may have no active bundle yet.
load_current_bundle() {
  if [[ -e $ACTIVE ]]; then load_bundle "$ACTIVE"; else load_bundle "$STAGED"; fi
}

# Makes the staged bundle the active one, which the runner uses at every boot. The last bundle whose steps all succeeded
# is kept, with its release, for a rollback.
promote_staged() {
  local copy old
  mkdir -p "$STATE/bundles"
  copy=$(mktemp -d "$STATE/bundles/XXXXXX")
  cp -a "$STAGED/." "$copy"
  (cd "$STAGED" && find . -type f -exec sha256sum --zero {} +) | tr '\0' '\n' >"$copy/checksums"
  if active_bundle_is_damaged; then
    rm -f "$PREVIOUS"
  elif [[ -f $STATE/applied ]]; then
    point "$PREVIOUS" "$(realpath "$ACTIVE")"
  fi
  rm -f "$STATE/applied" "$DECOMMISSIONED"
  sync -f "$copy"
  point "$ACTIVE" "$copy"
  for old in "$STATE"/bundles/*; do
    [[ $old -ef $ACTIVE || $old -ef $PREVIOUS ]] || rm -rf "$old"
  done
  for old in "$STATE"/releases/*; do
    grep -qxF "VERSION=${old##*/}" "$STATE"/bundles/*/settings || rm -rf "$old"
  done
  install_runner_unit
}

install_runner_unit() {
  local unit=/etc/systemd/system/k3s-bootstrap.service options=()
  # systemd reads a new unit when it first starts it, and a reload takes a slow host seconds.
  [[ -e $unit ]] || options=(--no-reload)
  write_file "$unit" 644 <"$ACTIVE/root$unit"
  systemctl enable --quiet "${options[@]}" k3s-bootstrap.service
}

# A worn card can lose what was written to it long ago. Bundles from earlier versions of Bramble have no checksums.
active_bundle_is_damaged() { [[ -f $ACTIVE/checksums ]] && ! (cd "$ACTIVE" && sha256sum --check --status checksums); }

# Prints "PATH=SHA-256" for each host file as the active bundle delivered it, even if the file has been changed since.
given_digests() {
  if [[ -s $ACTIVE/checksums ]]; then
    sed -nE 's|^([0-9a-f]{64})  \./root(/.*)|\2=\1|p' "$ACTIVE/checksums"
  else
    file_digests "$ACTIVE" "$ACTIVE/root"
  fi
}

# Lines of NAME=DIGEST for the user's steps in the active bundle. A step that cannot be read has an empty digest.
step_digests() {
  local step
  for step in "$ACTIVE"/user-steps/*; do
    if [[ -f $step ]]; then echo "${step##*/}=$(digest <"$step")"; fi
  done
}

release_folder() { echo "$STATE/releases/$VERSION"; }

point() {
  ln -sfT "$2" "$1.new"
  mv -fT "$1.new" "$1"
  sync "${1%/*}"
}

# file_digests BUNDLE [ROOT]: "PATH=SHA-256" for those of its files that are under ROOT.
file_digests() {
  local path line _
  local -a paths=()
  while read -r _ _ path; do
    if [[ -f ${2:-}$path ]]; then paths+=("${2:-}$path"); fi
  done <"$1/files"
  ((${#paths[@]} > 0)) || return 0
  while IFS= read -r -d '' line; do
    path=${line#*  }
    echo "${path#"${2:-}"}=${line%% *}"
  done < <(sha256sum --zero -- "${paths[@]}")
}

# The paths at which the host differs from bundle $1.
differing_files() {
  local mode path line _
  local -A wanted=() present=() modes=()
  while IFS= read -r line; do wanted[${line%=*}]=${line##*=}; done < <(file_digests "$1" "$1/root")
  while IFS= read -r line; do present[${line%=*}]=${line##*=}; done < <(file_digests "$1")
  if ((${#present[@]} > 0)); then
    while read -r mode path; do modes[$path]=$mode; done < <(stat -c '%a %n' -- "${!present[@]}")
  fi
  while read -r mode _ path; do
    if [[ ${present[$path]:-missing} != "${wanted[$path]:-}" ]] || ((8#${modes[$path]} != 8#$mode)); then echo "$path"; fi
  done <"$1/files"
}

# As with write_file, each file is replaced whole or not at all. They are synced together, which spares a slow card.
install_files() {
  local mode path _ differing index
  local -a paths=() copies=()
  differing=$(differing_files "$BUNDLE")
  while read -r mode _ path; do
    [[ $'\n'$differing$'\n' == *$'\n'"$path"$'\n'* ]] || continue
    paths+=("$path") copies+=("${path%/*}/.${path##*/}.new")
    [[ -d ${path%/*} ]] || mkdir -p "${path%/*}"
    (umask 077 && exec install -T -m "$mode" "$BUNDLE/root$path" "${copies[-1]}")
  done <"$BUNDLE/files"
  ((${#paths[@]} == 0)) || sync -d "${copies[@]}"
  for index in "${!paths[@]}"; do mv -fT "${copies[index]}" "${paths[index]}"; done
  if ! same_content "$STATE/installed" "$BUNDLE/files"; then
    remove_listed_files "$STATE/installed" "$BUNDLE/files"
    write_file "$STATE/installed" <"$BUNDLE/files"
  fi
}

# remove_listed_files LIST [NEWER_LIST]
remove_listed_files() {
  [[ -f $1 ]] || return 0
  local path _ wanted
  wanted=$(cut -d' ' -f3- "${2:-/dev/null}")
  while read -r _ _ path; do
    grep -qxF -- "$path" <<<"$wanted" || rm -f "$path"
  done <"$1"
}

# listed_files EFFECT
listed_files() { sed -n "s/^[0-7]* $1 //p" "$BUNDLE/files"; }

# How the host has strayed from its active bundle, a reason a line.
drift() {
  if active_bundle_is_damaged; then
    echo "Bramble's own files in $ACTIVE are damaged, which may be a sign of a worn card"
  else
    differing_files "$ACTIVE" | sed 's/$/ was changed/'
  fi
  run_hooks drift
}
