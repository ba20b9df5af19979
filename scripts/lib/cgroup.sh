# shellcheck shell=bash
# The memory cgroup, which a Raspberry Pi's kernel leaves off unless its command line asks for it.

# Holds the id of the boot in which a reboot was asked for.
export CGROUP_REBOOT=$STATE/cgroup-reboot
# Only cgroup v2 has this file.
export CONTROLLERS=/sys/fs/cgroup/cgroup.controllers

has_controller() { [[ " $(<"$CONTROLLERS") " == *" $1 "* ]]; }

# /proc/cmdline cannot tell, since it may both disable and enable the cgroup. Under cgroup v2, /proc/cgroups may lack
# the row.
memory_cgroup_on() {
  if [[ -f $CONTROLLERS ]]; then
    has_controller memory
  else
    grep -qsE '^memory\s.*\s1$' /proc/cgroups
  fi
}

# Prints the cmdline.txt that the firmware reads, if any. A file at an older path may be only a notice that it has
# moved, and then has no root=.
cmdline_file() {
  local file
  for file in /boot/firmware/current/cmdline.txt /boot/firmware/cmdline.txt /boot/cmdline.txt; do
    if [[ -f $file ]] && grep -qs 'root=' "$file"; then
      realpath "$file"
      return
    fi
  done
}

rebooted_for_cgroup() { [[ -f $CGROUP_REBOOT && $(<"$CGROUP_REBOOT") != "$(</proc/sys/kernel/random/boot_id)" ]]; }

survey_cgroup_version() { flag cgroupV1 test ! -f "$CONTROLLERS"; }
