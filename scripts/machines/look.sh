#!/bin/bash
# Says whose VM this is, and how to log in to it. It changes nothing.

# lines KEY: gives each line of its input that key. A file's last line may lack its end.
lines() { awk -v key="$1" '{ print key "=" $0 }'; }

# cloud-init takes this file away early in each boot, and writes it at the end. By then a VM of a stack has its mark.
if [[ -e /var/lib/cloud/instance/boot-finished ]]; then echo booted=true; fi
if [[ -e /etc/bramble-vm.json ]]; then lines mark </etc/bramble-vm.json; fi
cut -d' ' -f3 <<<"$SSH_CONNECTION" | lines leased
ip -o -4 address show scope global | awk '{ sub("/.*", "", $4); print $4 }' | lines address
cut -d' ' -f1,2 /etc/ssh/ssh_host_ed25519_key.pub | lines hostKey
lines authorizedKey <~/.ssh/authorized_keys
echo end=
