#!/bin/bash
# Installs dnsmasq, nginx and iPXE.
# Also runs at staging.
source "$BRAMBLE_LIB"

# dnsmasq-base has the program without a service.
install_packages dnsmasq-base python3
install_nginx
if has_image amd64; then install_packages ipxe; fi
add_boot_user
