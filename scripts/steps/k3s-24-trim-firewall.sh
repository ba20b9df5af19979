#!/bin/bash
# Takes back the firewall rules that Bramble added, and that the node no longer needs.
source "$BRAMBLE_LIB"

[[ $FIREWALL == open && -n $(active_firewall) ]] || exit 0

kind=$(active_firewall)
close_firewall "$kind" "$(wanted_rules "$kind")"
