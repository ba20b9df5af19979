# shellcheck shell=bash
# The start of every visit, run as the login user. The next line of standard input is the sudo password,
# or empty, and all that follows it is run by root.

refuse() {
  printf '\n::begin\n::fact denied=%s\n' "$1"
  exit 1
}

become_root() {
  local password complaint
  IFS= read -r password
  local -a shell=(env "SSH_ADDRESS=$(cut -d' ' -f3 <<<"${SSH_CONNECTION:-}")" bash -s)
  [[ -d /run/systemd/system ]] || refuse no-systemd
  ((EUID != 0)) || exec "${shell[@]}"
  command -v sudo >/dev/null || refuse no-sudo
  if complaint=$(LC_ALL=C sudo -n "${shell[@]}" </dev/null 2>&1); then exec sudo -n "${shell[@]}"; fi
  [[ $complaint != *"must have a tty"* ]] || refuse needs-terminal
  [[ -n $password ]] || refuse no-password
  # Tried alone first, or sudo would take the lines of the script for further attempts.
  printf '%s\n' "$password" | sudo -kS -p '' true 2>/dev/null || refuse wrong-password
  exec sudo -kS -p '' "${shell[@]}" < <(printf '%s\n' "$password" && exec cat)
}

become_root
