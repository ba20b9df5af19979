# shellcheck shell=bash
# Bramble's own dnsmasq and nginx. The host's dnsmasq.service and nginx.service, and their configs, are the user's.

export DNSMASQ_UNIT=bramble-dnsmasq.service NGINX_UNIT=bramble-nginx.service REQUESTS_UNIT=bramble-requests.service
export ADMIT_UNIT=bramble-admit.service BOOT_CONFIG=$STATE/boot BOOT_USER=bramble-boot
BOOT_UNITS=("$DNSMASQ_UNIT" "$NGINX_UNIT" "$REQUESTS_UNIT" "$ADMIT_UNIT")

# Debian's package would start an nginx of its own on port 80, now and at every boot.
install_nginx() {
  local unfinished=$BOOT_CONFIG/installing-nginx
  if has nginx && [[ ! -e $unfinished ]]; then return; fi
  write_file "$unfinished" </dev/null
  systemctl mask --runtime --quiet nginx.service
  install_packages nginx
  systemctl unmask --runtime --quiet nginx.service
  disable_units nginx.service
  rm "$unfinished"
}

# The seeds are this user's alone. As www-data, nginx would share them with every web application on the host.
add_boot_user() {
  getent passwd "$BOOT_USER" >/dev/null ||
    useradd --system --user-group --no-create-home --home-dir /nonexistent --shell /usr/sbin/nologin "$BOOT_USER"
}

remove_boot_user() { ! getent passwd "$BOOT_USER" >/dev/null || userdel "$BOOT_USER"; }

# Prints the host's address on the boot network, with its prefix length.
boot_prefix() { global_addresses -4 | awk -v address="$(own_address)/" 'index($2, address) == 1 && !found++ { print $2 }'; }

# Prints that network, such as 192.0.2.0/24.
boot_network() {
  local prefix bits a b c d first
  prefix=$(boot_prefix)
  [[ -n $prefix ]] || fail "The boot server needs an IPv4 address, and $(own_address) is none that this host has." \
    "Set nodes.$NODE_NAME.address to its IPv4 address on the machines' network."
  IFS=./ read -r a b c d bits <<<"$prefix"
  first=$(((a << 24 | b << 16 | c << 8 | d) >> (32 - bits) << (32 - bits)))
  echo "$((first >> 24)).$((first >> 16 & 255)).$((first >> 8 & 255)).$((first & 255))/$bits"
}

# filled_in NAME: prints a config, with what only the host knows.
filled_in() {
  local text network
  text=$(<"$BUNDLE/root$BOOT_CONFIG/$1.in") && network=$(boot_network) || return
  text=${text//@ADDRESS@/"$(own_address)"}
  text=${text//@INTERFACE@/"$(setting "$STATE/address" NODE_INTERFACE)"}
  printf '%s\n' "${text//@NETWORK@/"$network"}"
}

# fingerprint UNIT: of all that the service reads when it starts.
fingerprint() {
  local file
  case $1 in
    "$DNSMASQ_UNIT") file=$BOOT_CONFIG/dnsmasq.conf ;;
    "$NGINX_UNIT") file=$BOOT_CONFIG/nginx.conf ;;
    "$REQUESTS_UNIT") file=/usr/local/sbin/bramble-watch-requests ;;
    *) file=/usr/local/sbin/bramble-admit ;;
  esac
  { text_of "$file" && text_of "/etc/systemd/system/$1"; } | digest
}

has_its_config() { [[ $(fingerprint "$1") == "$(text_of "$BOOT_CONFIG/$1.started")" ]]; }

# is_listening UNIT: whether its own process has a socket. A unit that fails over and over is active now and then.
is_listening() {
  local pid
  pid=$(systemctl show -p MainPID --value "$1")
  [[ $(ss -Htuxlnp) == *"pid=$pid,"* ]]
}

# run_service UNIT: starts it, or restarts it if what it was started with has changed.
run_service() {
  is_enabled "$1" || systemctl enable --no-reload --quiet "$1"
  if has_its_config "$1" && is_listening "$1"; then return; fi
  doing "starting ${1%.service}"
  rm -f "$BOOT_CONFIG/$1.started"
  if ! systemctl restart "$1" || ! wait_for 30 is_listening "$1"; then
    fail "$1 did not start." "$(log_excerpt "$1")" "If another program holds its port, \`sudo ss -tulnp\` shows which."
  fi
  write_output "$BOOT_CONFIG/$1.started" 600 fingerprint "$1"
}

drift_services() {
  local unit
  for unit in "${BOOT_UNITS[@]}"; do
    if ! is_listening "$unit"; then
      echo "$unit is not running"
    elif ! is_enabled "$unit"; then
      echo "$unit would not start at boot"
    elif ! has_its_config "$unit"; then
      echo "the config of $unit was changed"
    fi
  done
  [[ -n $(boot_prefix) ]] || echo "it no longer has the address $(own_address)"
}
