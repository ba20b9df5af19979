# shellcheck shell=bash
# A k3s that something other than Bramble installed.

# The names of the k3s units that are not Bramble's, a running one first.
foreign_units() {
  local unit stopped=()
  for unit in k3s.service k3s-agent.service; do
    if [[ ! -f /etc/systemd/system/$unit ]] || grep -qF bramble/active "/etc/systemd/system/$unit"; then continue; fi
    if systemctl is-active --quiet "$unit"; then echo "$unit"; else stopped+=("$unit"); fi
  done
  for unit in "${stopped[@]}"; do echo "$unit"; done
}

is_foreign_installation() { ! is_installed_by_bramble && [[ -x $K3S && -n $(foreign_units) ]]; }

foreign_version() { ! is_foreign_installation || "$K3S" --version | sed -n '1s/^k3s version \([^ ]*\).*/\1/p'; }

survey_installation() {
  local file name='' command='' certificate=$DATA_DIR/agent/client-kubelet.crt
  begin_lists installedConfigs
  if is_foreign_installation; then
    if [[ -s $certificate ]]; then
      name=$(openssl x509 -in "$certificate" -noout -subject | sed -n 's/.*system:node:\([a-z0-9.-]*\).*/\1/p')
    fi
    command=$(systemctl show -p ExecStart --value "$(foreign_units | sed -n 1p)" | sed 's/.*argv\[\]=//; s/ ; ignore_errors=.*//')
    for file in "$ETC/config.yaml" "$ETC"/config.yaml.d/*.y{a,}ml; do
      # An adoption that broke off may have installed some of Bramble's files.
      if [[ -f $file ]] && ! same_content "$file" "$ACTIVE/root$file"; then fact installedConfigs "$(base64 -w0 "$file")"; fi
    done
  fi
  fact installedName "$name"
  fact installedCommand "$command"
}
