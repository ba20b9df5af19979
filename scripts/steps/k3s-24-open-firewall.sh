#!/bin/bash
# Opens an active ufw or firewalld. Staging does it on every host, so a new node is let in before it joins.
source "$BRAMBLE_LIB"

kind=$(active_firewall)
[[ -n $kind && $FIREWALL == open ]] || exit 0
open_firewall "$kind"
# Staging only adds: what runs may still need the rules of the active bundle.
[[ ! $BUNDLE -ef $ACTIVE ]] || close_firewall "$kind" "$(wanted_rules "$kind")"
