# shellcheck shell=bash
# A rule is "ZONE WHAT VALUE", for firewall-cmd --zone=ZONE --add-WHAT=VALUE.

# An interface that is in no zone gets the default one. If firewalld itself fails, the second call says why.
firewalld_zone() {
  firewall-cmd --get-zone-of-interface="$(interface_of "$(node_address)")" 2>/dev/null || firewall-cmd --get-default-zone
}

firewalld_wanted() {
  local zone port range peer from family=ipv4
  zone=$(firewalld_zone)
  [[ $(node_address) != *:* ]] || family=ipv6
  for port in $FIREWALL_PUBLIC_PORTS; do echo "$zone port $port"; done
  for range in $FIREWALL_RANGES; do echo "trusted source $range"; done
  for peer; do
    from="$zone rich-rule rule family=\"$family\" source address=\"$peer\""
    for port in $FIREWALL_NODE_PORTS; do echo "$from port port=\"${port%/*}\" protocol=\"${port#*/}\" accept"; done
    [[ $FIREWALL_VRRP == false ]] || echo "$from protocol value=\"112\" accept"
  done
  [[ -z ${TRUSTED_NODES:-} ]] || firewalld_trusted_nodes
}

# An address can be in one zone only. If the user has put it into another, it stays there.
firewalld_trusted_nodes() {
  local elsewhere
  elsewhere=$(firewalld_list | sed -n '/^trusted /d; s/^[^ ]* source //p')
  tr ' ' '\n' <<<"$TRUSTED_NODES" | lines_not_in "$elsewhere" | sed 's/^/trusted source /'
}

# firewalld_list [--permanent]
firewalld_list() {
  local line zone value
  firewall-cmd "$@" --list-all-zones | while IFS= read -r line; do
    case $line in
      [![:space:]]*) zone=${line%% *} ;;
      "  ports: "*) for value in ${line#*:}; do echo "$zone port $value"; done ;;
      "  sources: "*) for value in ${line#*:}; do echo "$zone source $value"; done ;;
      *[[:space:]]"rule "*) echo "$zone rich-rule rule ${line#*rule }" ;;
    esac
  done | sort -u
}

# The rules that are both in force and saved for the next boot.
firewalld_present() {
  local now saved
  now=$(firewalld_list) && saved=$(firewalld_list --permanent) && comm -12 <(echo "$now") <(echo "$saved")
}

# firewalld_change add|remove RULE...: in both configurations, since a reload would drop the rules of
# running containers. One call for each kind of rule, since a call takes a Pi about a second.
firewalld_change() {
  local zone what rule options
  while read -r zone what; do
    options=()
    for rule in "${@:2}"; do
      [[ $rule != "$zone $what "* ]] || options+=("--$1-$what=${rule#"$zone $what "}")
    done
    if systemctl is-active --quiet firewalld.service; then
      firewall-cmd --quiet --permanent --zone="$zone" "${options[@]}" || return
      firewall-cmd --quiet --zone="$zone" "${options[@]}" || return
    else
      firewall-offline-cmd --quiet --zone="$zone" "${options[@]}" || return
    fi
  done < <(printf '%s\n' "${@:2}" | cut -d' ' -f1,2 | sort -u)
}

firewalld_add() { firewalld_change add "$@"; }

firewalld_remove() { firewalld_change remove "$@"; }
