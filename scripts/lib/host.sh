# shellcheck shell=bash
# What kind of machine this is, and what preflight wants to know of it.

# A container's kernel, swap and clock belong to the machine that runs it.
in_container() {
  if [[ -z ${is_container:-} ]]; then
    if systemd-detect-virt --quiet --container; then is_container=true; else is_container=false; fi
  fi
  $is_container
}

# synced, pending (a client runs, and has not set the clock yet) or none.
time_sync_state() {
  if in_container; then
    echo none
  elif [[ $(timedatectl show -p NTPSynchronized --value) == yes ]]; then
    echo synced
  elif systemctl is-active --quiet systemd-timesyncd chrony chronyd ntp ntpd ntpsec openntpd; then
    echo pending
  else
    echo none
  fi
}

# Lines of "protocol port program". The kernel's own sockets have no program.
listeners() {
  local protocol address users _
  ss -Htulnp | while read -r protocol _ _ _ address _ users; do
    users=${users#*\"}
    echo "$protocol ${address##*:} ${users%%\"*}"
  done | sort -u
}

survey_system() {
  local tool value
  begin_lists missingTools listeners routes noDefaultRoute
  get_setting /etc/os-release ID
  fact system "${value//[\"\']/}"
  get_setting /etc/os-release PRETTY_NAME
  fact systemName "${value//[\"\']/}"
  for tool in curl openssl ip ss flock; do has "$tool" || fact missingTools "$tool"; done
  fact timeSync "$(time_sync_state)"
  if has ss; then listeners | facts listeners; fi
  if has ip; then report_routes; fi
}

report_routes() {
  local family everywhere=([4]=0.0.0.0/1 [6]=2000::/3) route routes
  for family in 4 6; do
    # A kernel without IPv6 has no routes to ask for.
    if [[ $family == 6 && ! -e /proc/net/if_inet6 ]]; then continue; fi
    routes=$(ip -o "-$family" route show table all type unicast)
    while IFS= read -r route; do
      [[ -z $route || $route == *" table "* ]] || fact routes "$route"
    done <<<"$routes"
    routes=$(ip "-$family" route show table all type unicast match "${everywhere[family]}")
    [[ -n $routes ]] || fact noDefaultRoute "$family"
  done
}

# A container's modules are another machine's, and without modprobe there is no telling.
lacks_module() { ! in_container && has modprobe && [[ ! -d /sys/module/$1 ]] && ! modprobe --quiet --dry-run "$1"; }

has_package_manager() { has apt-get || has zypper; }

# What k3s's and kubeadm's manuals ask of a machine.
survey_machine() {
  local memory _ controller
  # The first line is MemTotal, in kB.
  read -r _ memory _ </proc/meminfo
  fact memory "$memory"
  fact processors "$(nproc)"
  begin_lists missingControllers
  for controller in cpu cpuset; do
    [[ ! -f $CONTROLLERS ]] || has_controller "$controller" || fact missingControllers "$controller"
  done
  flag noVxlan lacks_module vxlan
  fact iptables "$(! has iptables || iptables --version 2>&1)"
}

# A host with no /etc/localtime keeps UTC. One that has a copy there, instead of a link, does not say its zone's name.
time_zone() {
  local zone
  if [[ -L /etc/localtime ]]; then
    zone=$(readlink /etc/localtime)
    zone=${zone##*zoneinfo/}
    if [[ $zone == Etc/UTC ]]; then echo UTC; else echo "$zone"; fi
  elif [[ ! -e /etc/localtime ]]; then
    echo UTC
  fi
}

survey_preparation() {
  flag memoryCgroupOff not memory_cgroup_on
  fact cmdlineFile "$(cmdline_file)"
  flag rebootedInVain rebooted_for_cgroup
  flag noPackageManager not has_package_manager
  fact timeZone "$(time_zone)"
  flag unknownTimezone test -n "$TIME_ZONE" -a ! -f "/usr/share/zoneinfo/$TIME_ZONE"
}
