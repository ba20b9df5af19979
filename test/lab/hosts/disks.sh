# shellcheck shell=bash
# A host's disks. The system disk is a plain copy of the image: containerd cannot put its overlays on
# an overlay, and a folder leaves no mount to clean up.

MASKED=(
  apt-daily.timer apt-daily-upgrade.timer console-getty.service e2scrub_all.timer e2scrub_reap.service
  fstrim.timer proc-sys-fs-binfmt_misc.automount proc-sys-fs-binfmt_misc.mount systemd-binfmt.service
  sys-kernel-config.mount sys-kernel-debug.mount sys-kernel-tracing.mount systemd-modules-load.service
  systemd-networkd-wait-online.service systemd-pstore.service
)

# [SEED_URL=URL] [PROFILE=NAME] write_system_disk HOST [USER_DATA]
write_system_disk() {
  local folder=$STATE/hosts/$1 image=rootfs name=$1 unit
  local root=$folder/root.partial
  local seed=$root/var/lib/cloud/seed/nocloud
  mkdir -p "$folder"
  # The rename comes first so that a half-erased disk is never taken for a whole one.
  rm -rf --one-file-system "$root"
  [[ ! -d $folder/root ]] || mv "$folder/root" "$root"
  rm -rf --one-file-system "$root"
  rm -f "$folder/root.img"
  echo "${PROFILE:-default}" >"$folder/profile"
  printf %s "${SEED_URL:-}" >"$folder/seed-url"
  if has_profile "$1" pios; then image=pios name=raspberrypi; fi
  cp -a --reflink=auto "$STATE/image/$image" "$root"
  umask 022
  tar -C "$HOSTS/files" --mode=u=rwX,go=rX -c . | tar -C "$root" -x --no-same-owner
  mkdir -p "$seed" "$root"/{opt/lab,var/log/journal,usr/lib/systemd/system/sysinit.target.wants}
  ln -s ../lab-{host.service,disk.service,disk.path} "$root/usr/lib/systemd/system/sysinit.target.wants/"
  for unit in "${MASKED[@]}"; do ln -sf /dev/null "$root/etc/systemd/system/$unit"; done
  base32 "$HOSTS/sudo-password" >"$root/usr/lib/lab/password.base32"
  if has_profile "$1" pios; then suit_pios "$1" "$root"; fi

  printf '127.0.0.1 localhost\n::1 localhost\n' >"$root/etc/hosts"
  # In the template too, for user-data that has cloud-init rewrite /etc/hosts.
  { echo "$SUBNET.1 github.com" && host_names; } |
    tee -a "$root"/etc/{hosts,cloud/templates/hosts.debian.tmpl} >/dev/null
  echo "deb [trusted=yes] http://$SUBNET.1/apt ./" >"$root/etc/apt/sources.list"
  tee -a "$root"/{usr/local/share/ca-certificates/lab.crt,etc/ssl/certs/ca-certificates.crt} \
    <"$STATE/tls/ca.crt" >/dev/null

  printf 'instance-id: %s\nlocal-hostname: %s\n' "$1" "$name" >"$seed/meta-data"
  # One image for all: the same name on every host, and nothing but the URL to go by.
  if [[ -n ${SEED_URL:-} ]]; then
    name=raspberrypi
    echo "seedfrom: \"$SEED_URL\"" >"$seed/meta-data"
  fi
  echo "$name" >"$root/etc/hostname"
  [[ $name == "$1" ]] || echo "127.0.1.1 $name" >>"$root/etc/hosts"
  if (($# > 1)); then
    cat -- "$2"
  else
    printf '#cloud-config\nssh_authorized_keys: ["%s"]\n' "$(<"$STATE/home/.ssh/id_ed25519.pub")"
  fi | install -m 600 /dev/stdin "$seed/user-data"
  if has_profile "$1" slow; then pack_slow_disk "$1" "$root"; fi
  if is_vm "$1"; then pack_vm_disks "$1" "$root"; fi
  mv "$root" "$folder/root"
}

# create_data_disk HOST SIZE
create_data_disk() {
  local folder=$STATE/hosts/$1 loop
  [[ $2 =~ ^[1-9][0-9]*[MG]$ ]] || die "A disk's size looks like 512M or 2G, not '$2'."
  rm -f "$folder"/{plugged,unplugged}.img
  truncate -s "$2" "$folder/plugged.img"
  if is_on "$1" && is_vm "$1"; then
    plug_vm_disk "$1"
  elif is_on "$1" && ! in_host "$1" test -e /dev/sda; then
    loop=$(losetup --find --show "$folder/plugged.img")
    in_host "$1" mknod -m 660 /dev/sda b "$((0x$(stat -c %t "$loop")))" "$((0x$(stat -c %T "$loop")))"
    in_host "$1" systemctl start lab-disk.path
  fi
}

# move_data_disk HOST FROM TO
move_data_disk() {
  local folder=$STATE/hosts/$1
  [[ ! -f $folder/$3.img ]] || return 0
  [[ -f $folder/$2.img ]] || die "$1 has no data disk. Give it one with \`lab disk $1\`."
  mv "$folder/$2.img" "$folder/$3.img"
}
