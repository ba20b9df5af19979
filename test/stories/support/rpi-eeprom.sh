#!/bin/bash
# A stand-in for Raspberry Pi's rpi-eeprom-config and rpi-eeprom-update, by the name under which it is called. It follows
# their source of August 2026. An image here is a line of versions, and then the config.
#   /var/lib/eeprom/chip     the EEPROM
#   /var/lib/eeprom/booted   what it held at the last boot, which is all that a Pi can read
#   /var/lib/eeprom/broken   makes a write by flashrom fail
#   /var/lib/eeprom/writes   a line for each --apply
set -euo pipefail
state=/var/lib/eeprom bootfs=/boot/firmware tree=/sys/firmware/devicetree/base
latest=/usr/lib/firmware/raspberrypi/bootloader/default/pieeprom-2026-05-17.bin

die() { echo "ERROR: $1" >&2 && exit 1; }

# As the real one, it drops any update that waits, and makes the new one from the given image, whatever its age.
apply() {
  ((EUID == 0)) || die "--edit/--apply must be run as root"
  grep -qE 'bcm271[12]' "$tree/compatible" || die "--edit/--apply must run on a Raspberry Pi 4 or Raspberry Pi 5"
  [[ -f $1 ]] || die "config file '$1' not found"
  echo "$1" >>"$state/writes"
  rm -f "$bootfs"/{recovery.bin,pieeprom.upd,pieeprom.sig}
  { head -n 1 "$2" && cat "$1"; } >"$bootfs/pieeprom.upd"
  sha256sum <"$bootfs/pieeprom.upd" >"$bootfs/pieeprom.sig"
  if grep -q bcm2711 "$tree/compatible"; then
    touch "$bootfs/recovery.bin"
    echo "EEPROM updates pending. Please reboot to apply the update."
  elif [[ -e $state/broken ]]; then
    die "rpi-eeprom-update -d -i -f pieeprom.upd failed: 2"$'\n UPDATE FAILED'
  else
    mv "$bootfs/pieeprom.upd" "$state/chip"
    rm "$bootfs/pieeprom.sig"
    echo "UPDATE SUCCESSFUL"
  fi
}

case "${0##*/} ${1:-}" in
  "rpi-eeprom-update -l") echo "$latest" ;;
  "rpi-eeprom-update -b") echo "$bootfs" ;;
  "rpi-eeprom-config --apply") apply "$2" "${3:-$latest}" ;;
  "rpi-eeprom-config ") tail -n +2 "$state/booted" ;;
  "rpi-eeprom-config /"*) tail -n +2 "$1" ;;
  *) die "The stand-in does not know: ${0##*/} $*" ;;
esac
