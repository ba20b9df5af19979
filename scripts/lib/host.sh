# shellcheck shell=bash
# What kind of machine this is, and what preflight wants to know of it.

# Its kernel, swap and clock belong to the machine that runs it.
in_container() { systemd-detect-virt --quiet --container; }

# synced, pending (a client runs, and has not set the clock yet) or none.
time_sync_state() {
  if in_container; then
    echo none
  elif [[ $(timedatectl show -p NTPSynchronized --value 2>/dev/null) == yes ]]; then
    echo synced
  elif systemctl is-active --quiet systemd-timesyncd chrony chronyd ntp ntpd ntpsec openntpd; then
    echo pending
  else
    echo none
  fi
}

os_release() { setting /etc/os-release "$1" | tr -d "\"'"; }

# Lines of "protocol port program". The kernel's own sockets have no program.
listeners() {
  local protocol address users _
  ss -Htulnp | while read -r protocol _ _ _ address _ users; do
    users=${users#*\"}
    echo "$protocol ${address##*:} ${users%%\"*}"
  done | sort -u
}

survey_system() {
  local tool
  fact system "$(os_release ID)"
  fact systemName "$(os_release PRETTY_NAME)"
  for tool in curl openssl ip ss flock; do has "$tool" || fact missingTools "$tool"; done
  fact timeSync "$(time_sync_state)"
  if has ss; then listeners | facts listeners; fi
  if has ip; then { ip -o -4 route show && ip -o -6 route show; } 2>/dev/null | facts routes || true; fi
}

survey_preparation() {
  memory_cgroup_on || fact memoryCgroupOff true
  fact cmdlineFile "$(cmdline_file)"
  flag rebootedInVain rebooted_for_cgroup
  has apt-get || has zypper || fact noPackageManager true
  if [[ -n ${TIME_ZONE:-} && ! -f /usr/share/zoneinfo/$TIME_ZONE ]]; then fact unknownTimezone true; fi
}
