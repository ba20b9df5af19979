#!/bin/bash
# Saves what a later survey compares the node with: its address, etcd's size and the administrator's certificate.
source "$BRAMBLE_LIB"

record_admin_certificate
record_membership
