# shellcheck shell=bash
# Reports a Raspberry Pi's bootloader and its config. With $SHOWN, the `state` of an earlier report, it first writes the
# config that is on standard input.

# Until the next boot, a Pi shows the config that it booted with, even if its EEPROM has been written since.
written=/run/bramble-eeprom.conf
# Exists from the start of a write until that has succeeded.
unfinished=/run/bramble-eeprom.unfinished
tree=/sys/firmware/devicetree/base

tree_text() { text_of "$tree/$1" | tr '\0' ' ' | sed 's/ *$//'; }

tree_number() { [[ ! -f $tree/$1 ]] || echo $((16#$(od -An -v -tx1 "$tree/$1" | tr -d ' \n'))); }

# image_number NAME: the number that follows NAME in the bootloader's file, if any does.
image_number() { { grep -aoE "$1[0-9]+" "$image" || true; } | sed -n "1s/^$1//p"; }

# Debian calls the board's own port end0, and Raspberry Pi OS calls it eth0.
wired_address() { text_of /sys/class/net/end0/address | grep . || text_of /sys/class/net/eth0/address; }

# Sets `image` to the bootloader that a write installs, `config` to the one that the next boot takes, and `held` to where
# that config is.
read_bootloader() {
  image=$(rpi-eeprom-update -l)
  [[ -f $image ]] || fail "rpi-eeprom-update has no bootloader to install${image:+: $image}." \
    "Run \`sudo apt install --reinstall rpi-eeprom\` on the host."
  pending=$(rpi-eeprom-update -b)/pieeprom.upd
  if [[ -f $pending ]]; then
    held=pending config=$(rpi-eeprom-config "$pending" | tr -d '\0')
  elif [[ -f $written ]]; then
    held=written config=$(<"$written")
  else
    held=running config=$(rpi-eeprom-config | tr -d '\0')
  fi
}

current_state() { echo "$image $config" | digest; }

write_bootloader() {
  local new=/run/bramble-eeprom.new log=/run/bramble-eeprom.log
  [[ $(current_state) == "$SHOWN" ]] || fail "The bootloader's config has changed since it was shown, so nothing was written." \
    "Run the command again."
  # The last line shows that the connection did not break halfway.
  cat >"$new"
  [[ $(tail -n 1 "$new") == ::end ]] || fail "The new config did not arrive whole, so nothing was written." "Run the command again."
  sed -i '$d' "$new"
  doing "writing the bootloader. Keep its power on"
  touch "$unfinished"
  # Into a file, so that a broken connection cannot stop the writing halfway.
  rpi-eeprom-config --apply "$new" "$image" </dev/null &>"$log" || fail "rpi-eeprom-config failed:" "$(tail -n 15 "$log")" \
    "Keep the Pi on, and run the command again. If it no longer boots, Raspberry Pi Imager makes a card that restores its bootloader."
  # Either the EEPROM has been written, or the update waits on the card. The tool's last words may be cut off.
  [[ -f $pending ]] || mv "$new" "$written"
  sync
  rm -f "$unfinished" "$new"
  read_bootloader
}

main() {
  local image='' pending='' config='' held=unread
  if [[ $(tree_text compatible) == *brcm,bcm271[12]* && $(tree_text model) != *"Compute Module"* ]] && has rpi-eeprom-config; then
    exec 8>/run/bramble-eeprom.lock
    flock -w 200 8 || fail "Another \`bramble eeprom\` is still writing the bootloader." "Keep the Pi on, and try again later."
    read_bootloader
    [[ -z $SHOWN ]] || write_bootloader
  fi
  fact model "$(tree_text model)"
  fact compatible "$(tree_text compatible)"
  fact serial "$(tree_text serial-number)"
  fact mac "$(wired_address)"
  fact held "$held"
  facts config <<<"$config"
  fact state "$(current_state)"
  flag unfinished test -e "$unfinished"
  fact built "$(tree_number chosen/bootloader/build-timestamp)"
  fact boardNeeds "$(tree_number chosen/rpi-min-boot-ver)"
  fact imageBuilt "$([[ -z $image ]] || image_number BUILD_TIMESTAMP=)"
  fact imageSuits "$([[ -z $image ]] || image_number 'MFG_VER: ')"
}
