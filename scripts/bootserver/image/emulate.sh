#!/bin/bash
# emulate.sh ARCHITECTURE EMULATOR COMMAND...: runs COMMAND where that architecture's programs run through EMULATOR.
# The rule for that belongs to a user namespace of its own, so the rest of the host never sees it, and it ends with COMMAND.
source "$BRAMBLE_LIB"

is_mapped() { grep -q . /proc/self/uid_map && grep -q . /proc/self/gid_map; }
has_own_users() { [[ ! /proc/$1/ns/user -ef /proc/self/ns/user ]]; }

case $1 in
  --unmapped)
    wait_for 60 is_mapped
    # Only a program that starts after the mapping is root in the namespace.
    exec bash "$0" --mapped "${@:2}"
    ;;
  --mapped)
    # A 64-bit, little-endian ELF program or library, and then its machine.
    header='\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00'
    mask='\xff\xff\xff\xff\xff\xff\xff\x00\xff\xff\xff\xff\xff\xff\xff\xff\xfe\xff\xff\xff'
    machine='\x3e\x00'
    # QEMU's default processor authenticates pointers, which is slow to emulate.
    if [[ $2 == arm64 ]]; then
      machine='\xb7\x00'
      export QEMU_CPU=cortex-a72
    fi
    rules=$(mktemp -d)
    mount -t binfmt_misc binfmt_misc "$rules"
    printf %s ":$2:M::$header$machine:$mask:$3:FP" >"$rules/register"
    exec "${@:4}"
    ;;
  *)
    unshare --user --mount bash "$0" --unmapped "$@" &
    # By hand, since only recent versions of unshare can map more than one user.
    wait_for 60 has_own_users $!
    echo '0 0 65536' | tee /proc/$!/{uid,gid}_map >/dev/null
    wait $!
    ;;
esac
