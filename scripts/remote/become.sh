# shellcheck shell=bash
# The start of every visit, run as the login user. The next line of standard input is the sudo password,
# or empty, and all that follows it is run by root.

# refuse REASON [WHAT_SUDO_SAID]
refuse() {
  printf '\n::begin\n::fact denied=%s %s\n' "$1" "${2//$'\n'/ }"
  exit 1
}

# A host that shuts down kills sudo, which is no denial.
leave_if_killed() { (($1 <= 128)) || { echo "sudo was ended by a signal." >&2 && exit "$1"; }; }

# finish STATUS WHAT_SUDO_SAID: ends as root's script did. A shutdown ends it with SIGHUP or SIGTERM. Passing that signal
# on makes the SSH client report a lost connection. Status 137 stays a plain failure, since it comes from a lack of memory.
finish() {
  printf %s "${2/::root/}" >&2
  case $1 in 129 | 143) kill "-$(($1 - 128))" $$ ;; esac
  exit "$1"
}

become_root() {
  local password complaint status address=${SSH_CONNECTION:-}
  IFS= read -r password
  address=${address% *}
  local -a as_root=(env "SSH_ADDRESS=${address##* }")
  [[ -d /run/systemd/system ]] || refuse no-systemd ''
  ((EUID != 0)) || exec "${as_root[@]}" bash -s
  command -v sudo >/dev/null || refuse no-sudo ''
  # -k ignores a ticket from the user's own last sudo. That would run out, or end with a reboot, halfway through the run.
  # The first try is the real one, since a sudo that refuses leaves the input unread. Once it is root, the command prints
  # ::root, which tells a failed script from a refusal. It prints that in two parts, because a refusal may quote the command.
  # Only standard error is captured. Standard output goes round by descriptor 3.
  { complaint=$(LC_ALL=C sudo -kn "${as_root[@]}" sh -c 'printf ::%s root >&2 && exec bash -s' 2>&1 >&3 3>&-); } 3>&1
  status=$?
  [[ $complaint != *::root* ]] || finish "$status" "$complaint"
  leave_if_killed "$status"
  [[ $complaint != *"must have a tty"* ]] || refuse needs-terminal ''
  [[ -n $password ]] || refuse no-password "${complaint%sudo: a password is required}"
  # Tried alone first, or sudo would take the lines of the script for further attempts.
  complaint=$(printf '%s\n' "$password" | LC_ALL=C sudo -kS -p '' true 2>&1) || {
    leave_if_killed $?
    refuse wrong-password "$complaint"
  }
  exec sudo -kS -p '' "${as_root[@]}" bash -s < <(printf '%s\n' "$password" && exec cat)
}

become_root
