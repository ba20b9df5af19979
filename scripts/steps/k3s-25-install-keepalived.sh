#!/bin/bash
# Installs keepalived on a host that may hold the floating address.
# Also runs at staging.
source "$BRAMBLE_LIB"

wants_vip || exit 0

has keepalived || install_packages keepalived
