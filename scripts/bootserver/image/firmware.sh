# shellcheck shell=bash
# All that a Pi's bootloader fetches, but for cmdline.txt. It never holds pieeprom.upd, which would reflash every Pi.

gather_firmware() {
  local folder=$IMAGE/firmware tree name
  mkdir -p "$folder/overlays"
  find "$PARTS/firmware" -type f \( -name 'start*.elf' -o -name 'fixup*.dat' -o -name bootcode.bin \) -exec cp -t "$folder" {} +
  find "$PARTS/kernel" -type f -name 'bcm2*-rpi-*.dtb' -exec cp -t "$folder" {} +
  find "$PARTS/kernel" -type f -path '*/overlays/*' -exec cp -t "$folder/overlays" {} +
  printf '%s\n' arm_64bit=1 kernel=kernel8.img 'initramfs initramfs8 followkernel' enable_uart=1 >"$folder/config.txt"
  if ! takes_raspberry_pi_kernel; then
    echo upstream_kernel=1 >>"$folder/config.txt"
    # The firmware knows a Pi 3's device tree by either name.
    for tree in "$folder"/bcm2837-*.dtb; do cp "$tree" "${tree%/*}/bcm2710-${tree##*/bcm2837-}"; done
  fi
  # The firmware unpacks a kernel itself, and gives each file only 30 seconds.
  gzip --decompress --force --stdout "$IMAGE/vmlinuz" | gzip -n >"$folder/kernel8.img"
  ln "$IMAGE/initrd.img" "$folder/initramfs8"

  for name in bootcode.bin start.elf start4.elf fixup.dat fixup4.dat bcm2710-rpi-3-b-plus.dtb bcm27{11-rpi-4,12-rpi-5}-b.dtb; do
    [[ -s $folder/$name ]] || fail "The kernel's and the firmware's packages lack $name." \
      "Try another netboot.image.kernel, and report this as a bug in Bramble."
  done
}
