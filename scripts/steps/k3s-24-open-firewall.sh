#!/bin/bash
# Opens an active ufw or firewalld for the cluster.
# Also runs at staging.
source "$BRAMBLE_LIB"

[[ $FIREWALL == open && -n $(active_firewall) ]] || exit 0

# Staging does this on every host, so a new node is let in before it joins.
open_firewall "$(active_firewall)"
