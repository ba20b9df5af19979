#!/bin/bash
# Has a server copy the files in /etc/k3s-manifests into k3s's auto-deploy folder, now and whenever they change.
source "$BRAMBLE_LIB"

[[ $ROLE == server ]] || exit 0

systemctl is-active --quiet k3s-manifests.path || systemctl enable --now --no-reload --quiet k3s-manifests.path
systemctl start --no-block k3s-manifests.service
