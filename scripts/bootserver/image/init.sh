#!/bin/sh
# shellcheck shell=dash
# The first process of a diskless node. It downloads the root into memory, checks it against the hash on the kernel's
# command line, lays a tmpfs over it and starts systemd. It waits for the router and the boot server without limit.
export PATH=/bin:/sbin
STORE=/run/bramble-root

# Through the kernel's log, which reaches every console and later the journal.
say() { echo "<2>bramble: $*" >/dev/kmsg; }

# Says it only if it is not what was said last.
say_once() {
  [ "$*" = "$said" ] || say "$*"
  said=$*
}

# A new boot asks the boot server afresh, and so gets an image that has been mended or replaced since.
start_over() {
  say "$* This machine restarts in 30 seconds."
  sleep 30
  reboot -f
}

# parameter NAME: its value on the kernel's command line.
parameter() { tr ' ' '\n' </proc/cmdline | sed -n "s/^$1=//p" | tail -n 1; }

# A device may appear only once its bus has a driver, so this is repeated.
load_drivers() {
  find /sys/devices -name modalias -exec cat {} + 2>/dev/null | sort -u >/run/devices
  cmp -s /run/devices /run/devices.before || tr '\n' '\0' </run/devices | xargs -0 modprobe -qa
  mv /run/devices /run/devices.before
}

# Prints the interface that the boot loader used, or all wired ones if it did not say which.
interfaces() {
  local wanted folder
  wanted=$(parameter BOOTIF | cut -c4- | tr 'A-F-' 'a-f:')
  for folder in /sys/class/net/*; do
    [ -e "$folder/device" ] || continue
    if [ -z "$wanted" ] || [ "$(cat "$folder/address")" = "$wanted" ]; then echo "${folder##*/}"; fi
  done
}

# A Pi has no clock of its own, and one that is behind would take the cluster's certificates for not yet valid.
advance_clock() {
  local theirs
  theirs=$(date -u -D '%a, %d %b %Y %T' -d "$(sed -n 's/^ *Date: \(.*\) GMT.*/\1/p' /run/answer | tail -n 1)" +%s 2>/dev/null)
  if [ "${theirs:-0}" -gt "$(date +%s)" ]; then date -u -s "@$theirs" >/dev/null; fi
}

# download INTERFACE
download() {
  ip link set "$1" up
  if ! udhcpc -i "$1" -s /bin/lease -f -n -q -t 5 -T 2 >/dev/null 2>&1; then
    say_once "Waiting for an address from the router."
    return 1
  fi
  if wget -S -q -T 30 -O "$STORE/root.squashfs" "$url" 2>/run/answer; then return; fi
  if grep -q 'HTTP/1\.. 404' /run/answer; then start_over "The boot server no longer has $url."; fi
  if grep -q 'HTTP/1\.. 403' /run/answer; then start_over "The boot server does not give this machine $url."; fi
  if grep -q 'No space left' /run/answer; then start_over "The image does not fit in this machine's memory."; fi
  say_once "Waiting for the boot server at $url ($(tail -n 1 /run/answer))."
  ip -4 address flush dev "$1"
  return 1
}

# Sets `interface` to the one that the root came through.
await_root() {
  while true; do
    load_drivers
    [ -n "$(interfaces)" ] || say_once "Waiting for a network card that this kernel has a driver for."
    for interface in $(interfaces); do
      if download "$interface"; then return; fi
    done
    # The boot server may have moved. Any other machine's boot loader might give up while it is away.
    if grep -qs 'Raspberry Pi [45]' /proc/device-tree/model && [ "$(cut -d. -f1 /proc/uptime)" -gt 600 ]; then
      start_over "The boot server has not answered for ten minutes."
    fi
    sleep 3
  done
}

mount_root() {
  modprobe -qa loop squashfs overlay
  mkdir "$STORE/image" "$STORE/changes"
  mount -t squashfs -o ro,loop "$STORE/root.squashfs" "$STORE/image" &&
    mount -t tmpfs -o mode=755 changes "$STORE/changes" &&
    mkdir "$STORE/changes/upper" "$STORE/changes/work" &&
    mount -t overlay -o "lowerdir=$STORE/image,upperdir=$STORE/changes/upper,workdir=$STORE/changes/work" root /root
}

# systemd-networkd asks for the same lease again, and renews it.
hand_over_network() {
  mkdir -p /run/systemd/network/10-boot.network.d
  printf '[Match]\nMACAddress=%s\n' "$(cat "/sys/class/net/$interface/address")" >/run/systemd/network/10-boot.network.d/interface.conf
  ip -4 address flush dev "$interface"
}

/bin/busybox mount -t proc proc /proc
/bin/busybox --install -s /bin
mount -t devtmpfs devtmpfs /dev
exec 2>/dev/kmsg
mount -t sysfs sysfs /sys
mount -t tmpfs -o mode=755,nosuid,nodev,size=20% tmpfs /run
mkdir "$STORE"
mount -t tmpfs -o mode=700,size=75% image "$STORE"

url=$(parameter bramble.root) expected=$(parameter bramble.sha256) said=
if [ -z "$url" ] || [ -z "$expected" ]; then start_over "The kernel's command line lacks bramble.root or bramble.sha256."; fi

say "Loading $url into memory."
await_root
advance_clock
actual=$(sha256sum <"$STORE/root.squashfs" | cut -d' ' -f1)
[ "$actual" = "$expected" ] ||
  start_over "The image is damaged, and was not started: its SHA-256 is $actual, not $expected. If this repeats, change netboot.image.revision."
mount_root || start_over "The image could not be mounted."
hand_over_network

say "The image matches its hash. Starting it."
for folder in dev proc run sys; do mount -o move "/$folder" "/root/$folder"; done
exec switch_root -c /dev/console /root /sbin/init
