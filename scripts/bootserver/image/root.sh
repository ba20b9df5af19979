# shellcheck shell=bash
# The root file system: Debian, k3s and the kernel's modules. Every node boots it, so it holds no secret and no identity.

install_debian() {
  local sources launcher=()
  mapfile -t sources < <(debian_sources)
  [[ -z $EMULATOR ]] || launcher=(bash "$RECIPE/emulate.sh" "$ARCH" "$EMULATOR")
  # In namespaces of its own, an interrupted build leaves no mount and no process behind.
  "${launcher[@]}" unshare --mount --pid --fork --kill-child \
    mmdebstrap --verbose --mode=root --variant=apt --architectures="$ARCH" --skip=check/qemu,check/signed-by \
    --include="$(wanted_packages)" --aptopt='Acquire::Retries "3"' --dpkgopt=force-unsafe-io \
    --dpkgopt='path-exclude=/usr/share/'{doc,info,locale,man}'/*' --dpkgopt='path-include=/usr/share/doc/*/copyright' \
    "$SUITE" "$ROOT" "${sources[@]}"
}

# place FILE FOLDER: from the recipe into the root.
place() { install -D -m 644 -t "$ROOT$2" "$RECIPE/$1"; }

forget_identity() {
  rm -rf "$ROOT"/etc/ssh/ssh_host_* "$ROOT"/var/lib/dbus/machine-id "$ROOT"/etc/ssl/{private,certs}/ssl-cert-snakeoil.*
  : >"$ROOT/etc/machine-id"
  # open-iscsi, which Longhorn needs, then gives each node a name of its own.
  [[ ! -f $ROOT/etc/iscsi/initiatorname.iscsi ]] || echo GenerateName=yes >"$ROOT/etc/iscsi/initiatorname.iscsi"
  echo bramble >"$ROOT/etc/hostname"
  printf '%s\n' '127.0.0.1 localhost' '::1 localhost' '127.0.1.1 bramble' >"$ROOT/etc/hosts"
}

configure_root() {
  forget_identity
  place 90-bramble.cfg /etc/cloud/cloud.cfg.d
  place 10-boot.network /etc/systemd/network
  place bramble-require-seed.service /etc/systemd/system
  ln -sf ../run/systemd/resolve/resolv.conf "$ROOT/etc/resolv.conf"
  rm -rf "$ROOT/var/log/journal"
  systemctl --root="$ROOT" enable systemd-networkd.service bramble-require-seed.service
  # What they write would only take memory.
  systemctl --root="$ROOT" mask apt-daily.timer apt-daily-upgrade.timer dpkg-db-backup.timer
  # It would set up further interfaces, from words on the kernel's command line.
  systemctl --root="$ROOT" mask systemd-network-generator.service
  # It would offer SSH on further sockets.
  mkdir -p "$ROOT/etc/systemd/system-generators"
  ln -s /dev/null "$ROOT/etc/systemd/system-generators/systemd-ssh-generator"
  # Or systemd would rebuild its caches at every boot.
  touch -r "$ROOT/usr" "$ROOT"/{etc,var}/.updated
}

# As the steps would leave it, so that they download nothing, and copy nothing into memory.
add_k3s() {
  local release=$ROOT$STATE/releases/$IMAGE_K3S_VERSION
  install -d -m 700 "$ROOT$STATE"
  install -D -m 755 -t "$release" "$PARTS/k3s/$(k3s_binary)"
  digest <"$release/$(k3s_binary)" >"$release/.verified"
  ln "$release/$(k3s_binary)" "$ROOT/usr/local/bin/k3s"
  install -D -m 644 -t "$ROOT/usr/share/bramble/images" "$PARTS/k3s/$(k3s_images)"
}

# Sets KERNEL_VERSION.
add_kernel() {
  local kernels=("$PARTS"/kernel/boot/vmlinuz-*) modules
  ((${#kernels[@]} == 1)) || fail "The kernel's packages hold ${#kernels[@]} kernels, where one was expected." \
    "Try another netboot.image.kernel, and report this as a bug in Bramble."
  KERNEL_VERSION=${kernels[0]##*/vmlinuz-}
  cp "${kernels[0]}" "$IMAGE/vmlinuz"
  modules=$(find "$PARTS/kernel" -type d -path "*/lib/modules/$KERNEL_VERSION")
  mkdir -p "$ROOT/usr/lib/modules"
  cp -al "$modules" "$ROOT/usr/lib/modules/"
  cp "$PARTS/kernel/boot/config-$KERNEL_VERSION" "$ROOT/boot/"
  depmod --basedir "$ROOT" "$KERNEL_VERSION"
}

compress_root() {
  local compression=(-comp gzip)
  if grep -qx CONFIG_SQUASHFS_ZSTD=y "$ROOT/boot/config-$KERNEL_VERSION"; then compression=(-comp zstd -Xcompression-level 6); fi
  mksquashfs "$ROOT" "$IMAGE/root.squashfs" -noappend -no-progress -exit-on-error -mem 256M "${compression[@]}"
  digest <"$IMAGE/root.squashfs" >"$IMAGE/root.sha256"
}
