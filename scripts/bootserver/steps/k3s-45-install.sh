#!/bin/bash
# Installs the boot server's units and the seeds.
source "$BRAMBLE_LIB"

install_files
systemctl daemon-reload
record_membership
