# shellcheck shell=bash
# A k3s that something other than Bramble installed.

foreign_units() { grep -Ls bramble/active /etc/systemd/system/k3s{,-agent}.service || true; }

survey_installation() {
  local unit file
  unit=$(foreign_units | head -n 1)
  [[ -n $unit && -x $K3S ]] || return 0
  fact installedVersion "$("$K3S" --version | sed -n '1s/^k3s version \([^ ]*\).*/\1/p')"
  fact installedName "$(openssl x509 -in "$DATA_DIR/agent/client-kubelet.crt" -noout -subject 2>/dev/null |
    sed -n 's/.*system:node:\([a-z0-9.-]*\).*/\1/p')"
  fact installedCommand "$(systemctl show -p ExecStart --value "${unit##*/}" | sed 's/.*argv\[\]=//; s/ ; ignore_errors=.*//')"
  for file in "$ETC/config.yaml" "$ETC"/config.yaml.d/*.y{a,}ml; do
    if [[ -f $file ]]; then fact installedConfigs "$(base64 -w0 "$file")"; fi
  done
}

# For a host that stops being a server while its cluster lives on. The copy of the datastore stays.
strip_backup_of_keys() {
  local backup=${DATA_DIR:-$DEFAULT_DATA_DIR}/before-bramble
  remove_except "$backup" "$backup/server/db"
}
