# shellcheck shell=bash
# The system's own packages, through apt or zypper.

# openSUSE may have a script named apt-get, which calls zypper, and even dpkg. There dpkg knows of no package.
uses_apt() { has apt-get && [[ -s /var/lib/dpkg/status ]]; }

# Prints what holds the package database. False if nothing does.
package_lock_holder() {
  local pid
  pid=$(text_of /run/zypp.pid)
  if [[ -n $pid && -d /proc/$pid ]]; then
    echo "zypper $pid /run/zypp.pid"
  else
    lslocks -rn -o COMMAND,PID,PATH | grep -E ' /var/(lib/dpkg|lib/apt/lists|cache/apt/archives)/lock'
  fi
}

packages_idle() { ! package_lock_holder >/dev/null; }

await_packages_idle() {
  await "the package manager to be free" "$1" packages_idle ||
    fail "The package manager is still busy after $1 s: $(package_lock_holder | sed -n 1p)" \
      "Let it finish, and run \`pulumi up\` again. Do not remove its lock."
}

package_installed() {
  if uses_apt; then
    # A name may also be one that an installed package provides. Only the first call complains of an unknown one.
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]] ||
      dpkg-query -W -f '${db:Status-Status} ${Provides},\n' | grep '^installed ' | tr , ' ' | grep -F " $1 " >/dev/null
  else
    rpm --quiet -q --whatprovides "$1"
  fi
}

# install_packages NAME...: those that are missing. It asks for no upgrade, and removes nothing.
install_packages() {
  local name
  local -a absent=()
  for name; do package_installed "$name" || absent+=("$name"); done
  ((${#absent[@]} > 0)) || return 0
  uses_apt || has zypper || fail "The host has neither apt nor zypper to install ${absent[*]} with." \
    "Install that yourself, and run \`pulumi up\` again."
  await_packages_idle $((STEP_SECONDS / 2))
  doing "installing ${absent[*]}"
  (
    use_proxy
    if uses_apt; then apt_install "${absent[@]}"; else ZYPP_LOCK_TIMEOUT=120 zypper -n install --no-recommends "${absent[@]}"; fi
  ) || fail "Could not install ${absent[*]}." "Check the names, and that the host reaches its package sources."
}

# Asks no question, keeps each config file that was edited, and keeps needrestart from restarting services.
without_questions() {
  DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 UCF_FORCE_CONFFOLD=1 APT_LISTCHANGES_FRONTEND=none \
    APT_LISTBUGS_FRONTEND=none "$@"
}

apt_unattended() {
  without_questions apt-get -qy --no-remove -o DPkg::Lock::Timeout=600 -o Dpkg::Use-Pty=false \
    -o Dpkg::Options::=--force-confdef -o Dpkg::Options::=--force-confold "$@"
}

# As after a power cut. apt then refuses all other work.
dpkg_is_unfinished() {
  compgen -G '/var/lib/dpkg/updates/[0-9]*' >/dev/null ||
    dpkg-query -W -f '${db:Status-Status}\n' | grep -vxE 'installed|config-files|not-installed' >/dev/null
}

finish_dpkg() {
  dpkg_is_unfinished || return 0
  without_questions dpkg --force-confdef --force-confold --configure --pending ||
    echo "dpkg could not configure every package. apt now brings those that it lacks."
  apt_unattended install --fix-broken
}

apt_install() {
  export DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1
  # A package that seems to be missing may be one that an interrupted patch has left unconfigured.
  [[ ! -e $PATCHING ]] || finish_dpkg || return
  # One broken source, such as one whose key has expired, need not stop it: the install says what is really missing.
  apt-get -q update || echo "apt could not read all of the host's package sources, and goes on with the others."
  # Without Pattern-Only, apt takes an unknown name with a dot or a plus for a regular expression.
  apt-get -qy install --no-install-recommends --no-remove -o APT::Cmd::Pattern-Only=true \
    -o DPkg::Lock::Timeout=120 -o Dpkg::Options::=--force-confold "$@"
}
