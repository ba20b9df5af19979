#!/bin/bash
# Installs the `packages` that the host lacks.
# Also runs at staging.
source "$BRAMBLE_LIB"

[[ -n ${EXTRA_PACKAGES:-} ]] || exit 0

read -ra names <<<"${EXTRA_PACKAGES:-}"
install_packages "${names[@]}"
