#!/bin/bash
# Stops k3s and all of its containers. Data stays, and `systemctl start` brings the node back.
((EUID == 0)) || exec sudo "$0" "$@"
source /var/lib/bramble/active/lib.sh
load_bundle "$ACTIVE"

stop_containers
