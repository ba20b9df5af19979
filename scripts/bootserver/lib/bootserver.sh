# shellcheck shell=bash
# What scripts/lib/contract.sh asks of every software, for a host that lets others boot and is in no cluster.

export DEFAULT_DATA_DIR=/nonexistent BOOT_ROOT=/srv/bramble

cluster_unit() { echo "$DNSMASQ_UNIT"; }
logged_units() { printf '%s\n' "${BOOT_UNITS[@]}"; }
cluster_installed() { [[ -e /etc/systemd/system/$DNSMASQ_UNIT ]]; }
cluster_running() { systemctl is-active --quiet "$DNSMASQ_UNIT"; }

root_data() {
  if [[ -f $STATE/joined ]]; then echo bootserver; else echo none; fi
}

cluster_data() { root_data; }
cluster_id() { :; }
cluster_secrets() { :; }
must_be_drained() { false; }
release_files() { :; }
image_folder() { echo "$1"; }
api_ready() { false; }
vip_probe() { :; }

disable_cluster() { disable_units "${BOOT_UNITS[@]}"; }

uninstall_cluster() {
  disable_cluster
  remove_folder "$BOOT_ROOT"
  remove_boot_user
  forget_failures 'bramble-*'
}
