# shellcheck shell=bash disable=SC2034
# Where the lab keeps its state, and what its hosts are called.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "${BASH_SOURCE[0]}")/../tools/common.sh"
shopt -s nullglob

HOSTS=$CHECKOUT/test/lab/hosts
STATE=/var/lib/bramble-lab
LAN=bramble-lab
LAN_PATH=/run/netns/$LAN
SUBNET=10.77.0
SECOND_SUBNET=10.77.1
MAX_HOSTS=80

usual_address() { echo "$SUBNET.$((10 + ${1#pi-}))"; }

address() { if [[ -f $STATE/hosts/$1/address ]]; then cat "$STATE/hosts/$1/address"; else usual_address "$1"; fi; }

mac_address() { printf '02:77:00:00:01:%02x\n' "${1#pi-}"; }

# has_profile HOST NAME
has_profile() { [[ -f $STATE/hosts/$1/profile && +$(<"$STATE/hosts/$1/profile")+ == *"+$2+"* ]]; }

host_names() {
  local number
  for ((number = 1; number <= MAX_HOSTS; number++)); do echo "$(usual_address "pi-$number") pi-$number"; done
}

need_lab() {
  if [[ ! -d $STATE/home ]] || ! lan_exists; then
    die "The lab is down. Start it with \`npm run -s lab -- up\`."
  fi
}

need_host() {
  need_lab
  [[ $1 =~ ^pi-[0-9]+$ && -d $STATE/hosts/$1 ]] ||
    die "The lab has no host '$1'. Hosts are named pi-1, pi-2 and so on, and \`lab up N\` adds more."
}

lan_exists() { nsenter --net="$LAN_PATH" true 2>/dev/null; }

on_lan() { nsenter --net="$LAN_PATH" "$@"; }

# eventually WHAT SECONDS COMMAND...: repeats COMMAND until it succeeds.
eventually() {
  local deadline=$((SECONDS + $2))
  until "${@:3}"; do
    ((SECONDS < deadline)) || die "Waited $2 s for $1."
    sleep 0.1
  done
}
