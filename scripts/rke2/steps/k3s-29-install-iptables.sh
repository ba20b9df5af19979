#!/bin/bash
# RKE2 brings no iptables. Without the host's, no pod gets a host port, and the ingress controller never starts.
# Also runs at staging.
source "$BRAMBLE_LIB"

has iptables || install_packages iptables
