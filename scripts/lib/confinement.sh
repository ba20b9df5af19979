# shellcheck shell=bash
# Security modules whose policies know nothing of Bramble's files.

# AppArmor 5 has a profile that keeps curl to home and temporary folders, unless the host's own rules widen it.
curl_is_confined() {
  local status=0 profiles=/sys/kernel/security/apparmor/profiles
  [[ -e $profiles ]] && grep -qsxF 'curl (enforce)' "$profiles" || return 1
  # Only its status matters: 37 says that it could not open the file.
  curl --disable --silent file:///var/lib/ >/dev/null || status=$?
  ((status == 37))
}

selinux_is_enforcing() { [[ -e /sys/fs/selinux/enforce ]] && grep -qsx 1 /sys/fs/selinux/enforce; }

survey_confinement() {
  flag curlConfined curl_is_confined
  flag selinuxEnforcing selinux_is_enforcing
}
