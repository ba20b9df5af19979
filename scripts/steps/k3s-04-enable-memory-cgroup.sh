#!/bin/bash
# Turns the memory cgroup on in the kernel's command line, and has the host rebooted, once.
# Also runs at staging.
source "$BRAMBLE_LIB"

{ runs_pods && { [[ -e $CGROUP_REBOOT ]] || ! memory_cgroup_on; }; } || exit 0

# The line with our words last among the kernel's. What follows -- is for init.
with_memory_cgroup() {
  local word
  local -a words kernel=() init=()
  read -ra words <<<"$1"
  for word in "${words[@]}"; do
    if [[ $word == -- ]] || ((${#init[@]} > 0)); then
      init+=("$word")
    elif [[ $word != cgroup_memory=* && $word != cgroup_enable=memory ]]; then
      kernel+=("$word")
    fi
  done
  echo "${kernel[@]}" cgroup_memory=1 cgroup_enable=memory "${init[@]}"
}

edit_cmdline() {
  local text wanted
  text=$(sed '1s/^\xef\xbb\xbf//; s/\r//g' "$1" | grep -vE '^\s*(#|$)')
  # People add the cgroup words on a second line. Any other word there could leave the host unable to boot.
  if sed 1d <<<"$text" | tr -s ' \t' '\n' | grep -v '^cgroup_' | grep . >/dev/null; then
    fail "$1 has several lines, and the firmware reads one." "Make it one line, and run \`pulumi up\` again."
  fi
  wanted=$(with_memory_cgroup "${text//$'\n'/ }")
  [[ $wanted != "$(<"$1")" ]] || return 0
  doing "turning the memory cgroup on in $1"
  [[ -e $1.before-bramble ]] || cp "$1" "$1.before-bramble"
  write_file "$1" "$(stat -c %a "$1")" <<<"$wanted"
  sync -f "$1"
}

cloud_init_idle() { [[ $(systemctl show -p ActiveState --value cloud-final.service) != activating ]]; }

if memory_cgroup_on; then
  rm -f "$CGROUP_REBOOT"
  exit 0
fi

file=$(cmdline_file)
[[ -n $file ]] || fail "The memory cgroup is off, and there is no cmdline.txt to turn it on in." \
  "Add cgroup_enable=memory to the kernel's command line, and reboot."
edit_cmdline "$file"
# Ubuntu boots a kernel update from here.
if [[ -f /boot/firmware/new/cmdline.txt ]]; then edit_cmdline /boot/firmware/new/cmdline.txt; fi

if rebooted_for_cgroup; then
  fail "The memory cgroup is still off after a reboot, although $file turns it on." \
    "The kernel was started with: $(</proc/cmdline)" \
    "If that lacks cgroup_enable=memory, the firmware reads another file: see cmdline= and os_prefix= in config.txt." \
    "Otherwise this kernel has no memory cgroup. Mend that, reboot, and run \`pulumi up\` again."
fi
if cluster_running; then
  fail "The memory cgroup is off. $file now turns it on, but a running node is not rebooted unasked." \
    "Drain it, reboot it, and run \`pulumi up\` again."
fi

if is_staging; then
  # The operator's side reboots the host, and then runs these steps again.
  write_file "$CGROUP_REBOOT" </proc/sys/kernel/random/boot_id
  touch "$RUN/reboot-wanted"
elif unattended; then
  # Only a cloud-init that is running: one that is still queued may be waiting for this very runner.
  await cloud-init $((STEP_SECONDS / 3)) cloud_init_idle || fail "cloud-init is still busy, so the host was not rebooted." \
    "See what it is doing with: cloud-init status --long"
  await_packages_idle $((STEP_SECONDS / 3))
  write_file "$CGROUP_REBOOT" </proc/sys/kernel/random/boot_id
  touch "$RUN/reboot-wanted"
  systemctl --no-block reboot
else
  fail "The memory cgroup is off until the host is rebooted." "Reboot it, and run \`pulumi up\` again."
fi
