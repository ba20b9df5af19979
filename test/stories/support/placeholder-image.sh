#!/bin/bash
# placeholder-image.sh NAME: leaves a folder with an image's file names on a boot server, which then builds none.
# Nothing in it could boot.
set -e
mkdir -p "/srv/bramble/images/$1"
cd "/srv/bramble/images/$1"
files=(root.squashfs vmlinuz initrd.img)
if [[ $1 == arm64-* ]]; then
  mkdir -p firmware/overlays
  printf '%s\n' arm_64bit=1 kernel=kernel8.img 'initramfs initramfs8 followkernel' >firmware/config.txt
  files+=(firmware/{bootcode.bin,start.elf,start4.elf,fixup.dat,fixup4.dat,kernel8.img,initramfs8})
  files+=(firmware/bcm27{10-rpi-3-b-plus,11-rpi-4-b,12-rpi-5-b}.dtb)
fi
for file in "${files[@]}"; do head -c 100000 /dev/urandom >"$file"; done
sha256sum <root.squashfs | cut -d' ' -f1 >root.sha256
