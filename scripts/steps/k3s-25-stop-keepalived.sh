#!/bin/bash
# Stops keepalived on a host that may no longer hold the floating address.
source "$BRAMBLE_LIB"

[[ -e /etc/systemd/system/$VIP_UNIT ]] || exit 0

if ! wants_vip; then
  doing "stopping keepalived"
  undo_vip
fi
