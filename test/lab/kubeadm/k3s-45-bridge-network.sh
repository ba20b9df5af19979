#!/bin/bash
# The lab's pod network: a bridge on each host, and a route to that of every other. Host 10.77.x.N has 10.42.N.0/24.
set -euo pipefail
[[ $K3S_ROLE == server || $K3S_ROLE == agent ]] || exit 0

address=$(ip -4 -o address show eth0 | sed -n 's|.* \(10\.77\.[0-9.]*\)/24.*|\1|p')
own=${address##*.}
for number in {11..90}; do
  ((number == own)) || echo "route replace 10.42.$number.0/24 via ${address%.*}.$number"
done | ip -batch -

mkdir -p /etc/cni/net.d
# CoreDNS does not start without a server to forward to. None answers there.
echo "nameserver 10.77.0.1" >/etc/cni/resolv.conf
cat >/etc/cni/net.d/10-lab.conflist <<EOF
{"cniVersion": "1.0.0", "name": "lab", "plugins": [{"type": "bridge", "bridge": "cni0", "isDefaultGateway": true,
  "hairpinMode": true, "ipam": {"type": "host-local", "subnet": "10.42.$own.0/24"}}]}
EOF
