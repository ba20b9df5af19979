# shellcheck shell=bash
# The initramfs: BusyBox, init.sh, and the modules for the root and for wired networks. It is put together from files, so
# nothing is emulated, and it stays small enough for a Pi's TFTP.

# Prints a pattern for the paths of the modules that it needs.
module_pattern() {
  local names='loop|squashfs|overlay|virtio_(net|pci|mmio)|[eoux]hci-(pci|pci-renesas|plat-hcd|platform)' folders='phy|mdio|usb'
  if [[ $ARCH == amd64 ]]; then
    folders+='|ethernet|hyperv|vmxnet3'
  else
    # A Pi's own network card, and what lies between it and the processor.
    names+='|genet|macb|dwc2|phy-generic|pcie-brcmstb|fixed|gpio-regulator|(clk|reset|gpio|pinctrl)-(raspberrypi|rp1).*|rp1(_pci)?'
  fi
  echo "/($names)\\.ko|/drivers/net/($folders)/"
}

# Each line of modules.dep has a module, and then all that it depends on.
needed_modules() { awk -F: -v pattern="$(module_pattern | sed 's/\\/&&/g')" '$1 ~ pattern' "$1/modules.dep" | tr -s ': ' '\n' | sort -u; }

make_initramfs() {
  local tree=$WORK/initramfs modules=lib/modules/$KERNEL_VERSION
  mkdir -p "$tree"/{bin,dev,etc,proc,root,run,sbin,sys,"$modules"}
  install -m 755 "$PARTS/busybox/usr/bin/busybox" "$tree/bin/"
  install -m 755 "$RECIPE/init.sh" "$tree/init"
  install -m 755 "$RECIPE/lease.sh" "$tree/bin/lease"
  ln -s busybox "$tree/bin/sh"
  # The kernel calls this for a network card's PHY.
  ln -s ../bin/busybox "$tree/sbin/modprobe"
  (cd "$ROOT/$modules" && { needed_modules . && printf '%s\n' modules.{order,builtin,builtin.modinfo}; } | xargs cp --parents -t "$tree/$modules")
  depmod --basedir "$tree" "$KERNEL_VERSION"
  (cd "$tree" && find . | sort | cpio --quiet --create --format=newc --owner=0:0) | gzip -n >"$IMAGE/initrd.img"
}
