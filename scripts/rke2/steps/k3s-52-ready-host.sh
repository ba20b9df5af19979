#!/bin/bash
# Has the host act on the files that RKE2 needs of it, and gives a `profile` its user.
source "$BRAMBLE_LIB"

if [[ $ROLE == server && -n $PROFILE ]]; then
  getent group etcd >/dev/null || groupadd --system etcd
  getent passwd etcd >/dev/null || useradd --system --gid etcd --no-create-home --shell /usr/sbin/nologin etcd
fi

if [[ $PROFILE == cis ]]; then
  while IFS='=' read -r name value; do
    file=/proc/sys/${name//.//}
    [[ $(<"$file") == "$value" ]] || echo "$value" >"$file"
  done </etc/sysctl.d/60-bramble-rke2-cis.conf
fi

if ! cluster_running && systemctl is-active --quiet NetworkManager.service; then nmcli general reload conf; fi
