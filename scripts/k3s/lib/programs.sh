# shellcheck shell=bash
# k3s unpacks its programs into data/ without syncing them, and trusts that folder from then on. After a power cut
# they may be empty. k3s unpacks them again if the folder is gone.

# Hashing them takes a slow host some seconds, so a folder that was found whole, and synced, is not checked again.
remove_damaged_programs() {
  local link folder
  for link in "$DATA_DIR"/data/{current,previous}; do
    [[ -d $link && ! -e $link/bramble-checked ]] || continue
    folder=$(realpath "$link")
    if (cd "$folder/bin" && sha256sum --check --quiet .sha256sums); then
      sync -f "$folder"
      write_file "$folder/bramble-checked" </dev/null
    else
      echo "The programs in $folder are damaged, so k3s will unpack them again."
      rm -rf "$folder"
    fi
  done
}

# Makes the next start check the programs again.
distrust_programs() { rm -f "$DATA_DIR"/data/{current,previous}/bramble-checked; }

# What k3s makes in its data folder, beside volumes.
cluster_folders() { printf '%s\n' agent data server; }

run_kubectl() { "$K3S" kubectl "$@"; }

link_tools() {
  local tool
  for tool in kubectl crictl ctr; do
    has "$tool" || ln -sf k3s "/usr/local/bin/$tool"
  done
}

remove_tools() {
  local tool
  for tool in /usr/local/bin/{kubectl,crictl,ctr}; do
    if [[ -L $tool && $tool -ef $K3S ]]; then rm "$tool"; fi
  done
}
