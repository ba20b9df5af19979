#!/bin/bash
# Gets Kubernetes's packages and etcd into Bramble's own folder. Nothing is installed yet.
# Also runs at staging.
source "$BRAMBLE_LIB"

# The token that seals the keys must be noted before step 50 replaces its file.
if [[ $ROLE == server ]]; then expect_token server "$(text_of "$ETC/server-token")" "$(wanted_token)"; fi

# download URL FILE
download() {
  fetch_url "$1" "$2" || fail "Could not download $1." "Check the version, and that the host can reach it; or set \`artifacts\`."
}

etcd_is_sound() {
  [[ -f $archive && -f SHA256SUMS ]] && tr -d '\r' <SHA256SUMS | grep -x "$(digest <"$archive") [ *]$archive" >/dev/null
}

fetch_etcd() {
  local archive
  archive=$(etcd_archive)
  ! etcd_is_sound || return 0
  if [[ $RELEASE_SOURCE != artifacts ]]; then
    doing "downloading etcd $DATASTORE_VERSION"
    download "$DATASTORE_URL/$DATASTORE_VERSION/SHA256SUMS" SHA256SUMS
    download "$DATASTORE_URL/$DATASTORE_VERSION/$archive" "$archive"
  fi
  etcd_is_sound || fail "$archive is missing, or its checksum is not the one in SHA256SUMS." \
    "Nothing was installed. Check where it comes from, and run \`pulumi up\` again."
}

fetch_packages() {
  local name
  local -a wanted=()
  for name in $(node_packages); do
    [[ -z $(package_file "$name") ]] || continue
    if is_versioned "$name"; then wanted+=("$name=${VERSION#v}-*"); else wanted+=("$name"); fi
  done
  ((${#wanted[@]} > 0)) || return 0
  [[ $RELEASE_SOURCE != artifacts ]] || fail "${wanted[*]} has not come from \`artifacts\`." "Put it there, and run \`pulumi up\`."
  doing "downloading the packages of Kubernetes $VERSION"
  download_packages "${wanted[@]}"
}

uses_apt || fail "This host has no apt, which kubeadm's packages need." "Use Debian or Ubuntu."
[[ -n $(release_architecture) ]] || fail "Kubernetes has no packages for $(dpkg --print-architecture)." \
  "Use a 64-bit system on an arm64 or x86-64 host."
mkdir -p "$(release_folder)"
cd "$(release_folder)" || exit
use_proxy

if uses_etcd; then fetch_etcd; fi
if runs_pods; then fetch_packages; fi
