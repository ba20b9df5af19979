#!/bin/bash
# systemd runs this whenever RKE2's service has stopped, for whatever reason.
source "${0%/*}/../lib.sh"
load_bundle "${0%/*}/.."

# If RKE2 has crashed, these two may be left, and would start the pods again.
for process in /proc/[0-9]*; do
  read -r name 2>/dev/null <"$process/comm" || continue
  if [[ $name == @(kubelet|containerd) ]] && grep -qsE "/$1\$" "$process/cgroup"; then
    kill -KILL "${process##*/}" 2>/dev/null || true
  fi
done
stop_control_plane
