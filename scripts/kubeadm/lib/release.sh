# shellcheck shell=bash
# The packages and archives that this host needs.

release_architecture() {
  local architecture
  architecture=$(dpkg --print-architecture 2>/dev/null) || return 0
  [[ $architecture != @(amd64|arm64) ]] || echo "$architecture"
}

etcd_archive() { echo "etcd-$DATASTORE_VERSION-linux-$(release_architecture).tar.gz"; }

images_archive() { echo "kubernetes-images-$VERSION-$(release_architecture).tar"; }

import_images() {
  local archive
  archive=$(release_folder)/$(images_archive)
  [[ -f $archive && ! $archive.imported -nt $archive ]] || return 0
  ctr --namespace k8s.io images import "$archive"
  touch "$archive.imported"
}

node_packages() { printf '%s\n' cri-tools kubernetes-cni kubectl kubeadm kubelet; }

is_versioned() { [[ $1 == kube@(ctl|adm|let) ]]; }

# package_pattern NAME: of its file. The two that have versions of their own are taken as they come.
package_pattern() {
  if is_versioned "$1"; then echo "$1_${VERSION#v}-*_$(release_architecture).deb"; else echo "$1_*_$(release_architecture).deb"; fi
}

# package_file NAME: the newest in the release's folder, or nothing.
package_file() { compgen -G "$(release_folder)/$(package_pattern "$1")" | sort -V | tail -n 1 || true; }

# package_state NAME: such as "hold 1.34.3-1.1", or nothing unless it is fully installed.
package_state() {
  dpkg-query -W -f '${db:Status-Status} ${db:Status-Want} ${Version}' "$1" 2>/dev/null | sed -n 's/^installed //p' || true
}

# install_held NAME...: from the release's folder. Nothing is restarted.
install_held() {
  local name file
  local -a files=() loose=()
  for name; do
    file=$(package_file "$name")
    [[ $(package_state "$name") != "hold $(dpkg-deb --field "$file" Version)" ]] || continue
    files+=("$file") loose+=("$name")
  done
  ((${#files[@]} > 0)) || return 0
  await_packages_idle $((STEP_SECONDS / 2))
  DEBIAN_FRONTEND=noninteractive dpkg --force-confold --install "${files[@]}" ||
    fail "Could not install ${loose[*]}." "Mend what dpkg says, and run \`pulumi up\` again."
  printf '%s hold\n' "${loose[@]}" | dpkg --set-selections
  systemctl daemon-reload
}

# For the operator's side. An architecture with no release reports nothing.
release_files() {
  local name
  [[ -n $(release_architecture) ]] || return 0
  if uses_etcd; then printf '%s\n' SHA256SUMS "$(etcd_archive)" | facts releaseFiles; fi
  runs_pods || return 0
  for name in $(node_packages); do fact releaseFiles "$(package_pattern "$name")"; done
  fact releaseImages "$(images_archive)"
}
