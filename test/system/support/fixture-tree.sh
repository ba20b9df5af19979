# shellcheck shell=bash
# Sourced in a private mount namespace of a lab host, where it makes the host look like a whole machine.
# The programs that would reach the shared kernel or the host's systemd are mocks, which log to /run/calls.
set -e
mount --make-rprivate /
mount -t tmpfs none /run
cp -a /etc /run/etc
mount --bind /run/etc /etc
for folder in /boot /usr/local/sbin /var/lib/bramble /sys; do
  mount -t tmpfs none "$folder"
done
mkdir /run/k3s-bootstrap
: >/run/calls

# put FILE LINE...
put() {
  mkdir -p "${1%/*}"
  printf '%s\n' "${@:2}" >"$1"
}

# cover FILE LINE...: for a file of the kernel's.
cover() {
  put "/run/covers$1" "${@:2}"
  mount --bind "/run/covers$1" "$1"
}

# mock NAME [BODY]
mock() {
  put "/usr/local/sbin/$1" '#!/bin/bash' "echo $1 \"\$*\" >>/run/calls" "${2:-}"
  chmod +x "/usr/local/sbin/$1"
}

# step NUMBER
step() { bash "$BUNDLE"/steps/k3s-"$1"-*.sh 2>&1; }

calls() { grep -E "$1" /run/calls || true; }

mock swapoff
mock modprobe
mock timedatectl
mock systemd-detect-virt 'exit 1'
# shellcheck disable=SC2016  # for the mock to expand
mock systemctl 'case $1 in
  mask | disable | is-enabled) exec /usr/bin/systemctl --root=/ "$1" --quiet "${@: -1}" ;;
  is-active) [[ -e /run/time-client ]] ;;
  show) cat "/run/$3" 2>/dev/null || true ;;
esac'
cover /proc/swaps 'Filename Type Size Used Priority'
put /sys/fs/cgroup/cgroup.controllers 'cpuset cpu io pids'

export BUNDLE=/opt/bundle BRAMBLE_LIB=/opt/bundle/lib.sh RUN_MODE=prepare
while IFS= read -r line; do export "${line?}"; done <"$BUNDLE/settings"
