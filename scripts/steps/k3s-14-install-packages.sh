#!/bin/bash
# Installs the `packages` that the host lacks.
source "$BRAMBLE_LIB"

read -ra names <<<"${EXTRA_PACKAGES:-}"
install_packages "${names[@]}"
