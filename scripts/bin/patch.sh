#!/bin/bash
# Upgrades the system's packages. systemd runs this, so that it outlives the SSH connection and a restart of sshd.
#   patch.sh download  reads the package sources and fetches the upgrades. It changes nothing that runs.
#   patch.sh install   installs them, and finds out whether the host must be rebooted
# Nothing here ends a package manager at a deadline, since that would leave the system half upgraded.
bundle=$(dirname "$(dirname "$(realpath "$0")")")
source "$bundle/lib.sh"

log=$RUN/patch.log
# What /boot held before the first installation since the host booted.
boot_files_before=$RUN/boot-files

# `upgrade --with-new-pkgs` brings a kernel whose package has a new name, and never removes a package or changes a held one.
apt_upgrade() { apt_unattended upgrade --with-new-pkgs "$@"; }

download_with_apt() {
  # Without this option, a source that cannot be reached is only a warning, and the host would pass for patched.
  apt-get -q update -o APT::Update::Error-Mode=any && { dpkg_is_unfinished || apt_upgrade --download-only; }
}

install_with_apt() { finish_dpkg && apt_upgrade && apt-get clean; }

download_with_zypper() { zypper -n refresh && zypper -n update --download-only; }

# Status 102 asks for a reboot. 103 says that zypper has upgraded itself, and must run again for the rest.
install_with_zypper() {
  local status=0
  zypper -n update || status=$?
  if ((status == 103)); then status=0 && { zypper -n update || status=$?; }; fi
  if ((status == 102)); then touch /run/reboot-needed; else return "$status"; fi
}

download_with_dnf() { dnf -y --refresh '--setopt=*.skip_if_unavailable=false' upgrade --downloadonly; }

install_with_dnf() { dnf -y upgrade; }

log_tail() { tail -n "$1" "$log" | redact | tr '\r' '\n' | sed '/^$/d' | tail -n "$1" | cut -c 1-500; }

# watched ACTIVITY COMMAND: runs it, and now and then tells of its latest line. That is how a visit, or a run that waits
# for the lock, knows a slow upgrade from one that hangs.
watched() {
  local worker told_at latest told=''
  doing "$1"
  (use_proxy && "$2") </dev/null >>"$log" 2>&1 9>&- &
  worker=$!
  told_at=$(uptime_seconds)
  while [[ -d /proc/$worker ]]; do
    sleep 0.5
    (($(uptime_seconds) >= told_at + (STEP_SECONDS < 240 ? STEP_SECONDS / 2 : 120))) || continue
    told_at=$(uptime_seconds) latest=$(log_tail 1)
    [[ $latest != "$told" ]] || continue
    told=$latest
    doing "$1 ($latest)"
    busy_with "the patch ($latest)"
  done
  wait "$worker"
}

boot_files() { [[ ! -d /boot ]] || find /boot -type f -printf '%p %s %T@\n' | sort | digest; }

# Whether a later kernel of the running one's flavour is installed, such as rpi-v8 or arm64. A container has no kernel.
has_newer_kernel() {
  local running newest
  running=$(uname -r)
  newest=$(printf '%s\n' /lib/modules/*-"${running##*-}" | sort -V | tail -n 1)
  [[ -n $newest && ${newest##*/} != "$running" ]] && ! in_container
}

# Prints the name of a service that runs a program or a library whose file has been replaced. Pods have roots of their own.
outdated_service() {
  local process
  for process in /proc/[0-9]*; do
    [[ $process/root -ef / ]] || continue
    grep -qsE ' r-xp .* /(usr|lib|lib64|bin|sbin)/.* \(deleted\)$' "$process/maps" || continue
    if ! grep -qsE 'user\.slice|bramble-patch' "$process/cgroup" && cat "$process/comm" 2>/dev/null; then return; fi
  done
}

# Raspberry Pi OS does not ask for a reboot after a new kernel or firmware, so the system's own word is not enough.
reason_to_reboot() {
  local service
  if [[ -e /run/reboot-required || -e /run/reboot-needed ]]; then
    echo "its system asks for it"
  elif [[ $(boot_files) != "$(<"$boot_files_before")" ]]; then
    echo "its kernel or other files in /boot have changed"
  elif has_newer_kernel; then
    echo "a newer kernel is installed than the one that runs"
  else
    service=$(outdated_service)
    [[ -z $service ]] || echo "$service still runs code that has been replaced"
  fi
}

# The upgrades that apt has left out, because they would remove another package. Held packages are not among them.
kept_back() {
  [[ $manager != apt ]] || apt-get --simulate dist-upgrade 2>>"$log" | sed -n 's/^Inst \([^ ]*\) \[.*/\1/p' | paste -sd' '
}

download() {
  local shortage
  shortage=$(boot_shortage)
  [[ -z $shortage ]] || fail "It has $shortage. No package was changed." \
    "Remove old kernels, as with \`sudo apt autoremove --purge\`, and run \`pulumi up\` again."
  watched "downloading package upgrades" "download_with_$manager" ||
    fail "Could not download the package upgrades. No package was changed. $manager ended with:" "$(log_tail 8)" \
      "Let the host reach each of its package sources, or remove the one that fails, and run \`pulumi up\` again."
  write_file "$PATCH_RESULT" </dev/null
}

upgrade() {
  write_file "$PATCHING" </dev/null
  sync "$STATE"
  [[ -e $boot_files_before ]] || write_output "$boot_files_before" 600 boot_files
  watched "upgrading its packages" "install_with_$manager" ||
    fail "The upgrade of its packages failed. It was not rebooted, and the nodes after it were not patched. $manager ended with:" \
      "$(log_tail 15)" "Mend what that says on the host, and run \`pulumi up\` again, which finishes the upgrade."
  sync
  write_lines "$PATCH_RESULT" 600 "REASON=$(reason_to_reboot)" "KEPT_BACK=$(kept_back)"
}

end_record() {
  local status=$?
  log_tail 200 | record_output "$status"
  record exited "$status $(($(uptime_seconds) - began))"
  if ((status == 0)); then record ended succeeded; else record ended failed; fi
  save_record
}

main() {
  export RUN_MODE=patch CAUSE_FILE=$RUN/failure ZYPP_LOCK_TIMEOUT=600
  lock
  busy_with "the patch"
  load_bundle "$bundle"
  (umask 077 && : >"$log")
  began=$(uptime_seconds)
  begin_record
  record step "$1"
  trap end_record EXIT
  manager=$(package_manager)
  [[ -n $manager ]] || fail "The host has none of apt, zypper and dnf." "Take \`patch\` out, and give it to each of the other nodes."
  await_packages_idle "$STEP_SECONDS"
  if [[ $1 == download ]]; then download; else upgrade; fi
}

main "$1"
