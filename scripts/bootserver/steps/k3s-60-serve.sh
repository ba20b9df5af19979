#!/bin/bash
# Starts dnsmasq and nginx, or restarts one whose config has changed.
source "$BRAMBLE_LIB"

install_files
systemctl daemon-reload
for config in dnsmasq.conf nginx.conf; do write_output "$BOOT_CONFIG/$config" 600 filled_in "$config"; done

run_service "$ADMIT_UNIT"
run_service "$NGINX_UNIT"
run_service "$REQUESTS_UNIT"
run_service "$DNSMASQ_UNIT"
# It reads the list of machines again, and goes on with the transfers that are under way.
systemctl reload "$DNSMASQ_UNIT"
