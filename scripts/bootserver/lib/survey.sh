# shellcheck shell=bash
# What the plan and `bramble status` want to know of a boot server.

# Lines of "port/protocol program", for each other program that listens where the boot server must.
taken_ports() {
  local protocol socket rest address interface own
  address=$(node_address) && interface=$(interface_of "$address") || return 0
  own=$(systemctl show -p MainPID --value "${BOOT_UNITS[@]}" | grep . | paste -sd'|')
  ss -Htulnp | while read -r protocol _ _ _ socket _ rest; do
    [[ $protocol/${socket##*:} == @(udp/67|udp/69|udp/4011|tcp/$BOOT_HTTP_PORT) ]] || continue
    [[ $rest != *pid=@($own),* ]] || continue
    # A program that keeps to another address or interface, as libvirt's dnsmasq does, is not in the way.
    [[ ${socket%:*} == @(0.0.0.0|\*|"$address")?(%"$interface") ]] || continue
    rest=${rest#*\"}
    echo "${socket##*:}/$protocol ${rest%%\"*}"
  done | sort -u
}

# An uninstall deletes the folder, so a host that is new must have nothing of its own there. It may have an image
# that was copied from another boot server.
boot_root_is_taken() {
  [[ ! -e $MARK && -e $BOOT_ROOT ]] || return 1
  [[ -n $(find -H "$BOOT_ROOT" -regextype posix-extended -regex '.*/images/(amd|arm)64-[0-9a-f]{16}' -prune -o \
    ! -type d -print -quit) ]]
}

# Lines of "MAC KIND SERIAL SECONDS_AGO".
boot_requests() { text_of /run/bramble-requests/list | awk -v now="$(uptime_seconds)" '{ print $1, $2, $3, now - $4 }'; }

wireless_interfaces() {
  local folder
  for folder in /sys/class/net/*/wireless; do basename "${folder%/*}"; done
}

survey_boot_server() {
  wireless_interfaces | facts wirelessInterfaces
  flag bootRootTaken boot_root_is_taken
  begin_lists bootPortsTaken
  if has ss; then taken_ports | facts bootPortsTaken; fi
  fact generation "$(linked_generation "$CURRENT_LINK")"
  fact previousGeneration "$(linked_generation "$PREVIOUS_LINK")"
  generations_in_use | facts generationsInUse
  last_fetches | facts seedFetches
  usable_generations | facts generations
  boot_requests | facts bootRequests
}
