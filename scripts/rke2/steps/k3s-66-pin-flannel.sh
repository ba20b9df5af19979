#!/bin/bash
# Tells flannel the node's address, as soon as there is a Node to hold it.
source "$BRAMBLE_LIB"

if needs_flannel_pin; then await_k3s "the node to register" pin_flannel; fi
