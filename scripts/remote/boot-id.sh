# shellcheck shell=bash

main() { fact bootId "$(</proc/sys/kernel/random/boot_id)"; }
