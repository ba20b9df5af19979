#!/bin/bash
# Installs keepalived on a server that may hold the floating address, and stops it on a node that no longer may.
source "$BRAMBLE_LIB"

if wants_vip; then
  has keepalived || install_packages keepalived
elif [[ $BUNDLE -ef $ACTIVE && -e /etc/systemd/system/$VIP_UNIT ]]; then
  undo_vip
fi
