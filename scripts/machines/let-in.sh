#!/bin/bash
# Lets the public key $1 log in. If the VM is to have the static address $2, waits for a while until it does.
set -eu

if ! grep -qxF -- "$1" ~/.ssh/authorized_keys; then printf '\n%s\n' "$1" >>~/.ssh/authorized_keys; fi
# A power cut must not take the key or the mark.
sync

while [[ -n ${2:-} && -z $(ip -o -4 address show to "$2") ]] && ((SECONDS < 30)); do sleep 0.5; done
