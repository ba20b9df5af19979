# shellcheck shell=bash
# What is downloaded beside Debian's root: k3s, the kernel, the firmware, BusyBox and the emulator. Packages are only
# unpacked here, so none of their scripts runs, and the boot server's own apt is left alone.

SUITE=trixie
DEBIAN_KEYRING=/usr/share/keyrings/debian-archive-keyring.gpg
RASPBERRY_PI_KEY=CF8A1AF502A2AA2D763BAE7E82B129927FA3303E

k3s_binary() { if [[ $ARCH == amd64 ]]; then echo k3s; else echo "k3s-$ARCH"; fi; }
k3s_images() { echo "k3s-airgap-images-$ARCH.tar.zst"; }

fetch_k3s() {
  local sums=sha256sum-$ARCH.txt file url expected actual
  mkdir "$PARTS/k3s"
  for file in "$sums" "$(k3s_binary)" "$(k3s_images)"; do
    url=$IMAGE_RELEASE_URL/${IMAGE_K3S_VERSION//+/%2B}/$file
    fetch_url "$url" "$PARTS/k3s/$file" ||
      fail "Could not download $url." "Check that \`version\` names a k3s release, and that the boot server can reach it."
    [[ $file != "$sums" ]] || continue
    expected=$(tr -d '\r' <"$PARTS/k3s/$sums" | sed -nE "s|^([0-9a-f]{64}) [ *](.*/)?$file\$|\1|p")
    actual=$(digest <"$PARTS/k3s/$file")
    [[ $actual == "$expected" ]] || fail "The checksum of $file is $actual, but $sums has ${expected:-no line for it}." \
      "Run \`pulumi up\` to download it again; if that fails too, distrust $IMAGE_RELEASE_URL."
  done
}

# Debian's name for what the boot server's kernel runs, which on a Pi may be more than its 32-bit system does.
own_architecture() {
  case $(uname -m) in
    x86_64) echo amd64 ;;
    aarch64) echo arm64 ;;
    *) dpkg --print-architecture ;;
  esac
}

debian_sources() {
  local options="[signed-by=$DEBIAN_KEYRING]"
  echo "deb $options $IMAGE_MIRROR $SUITE main non-free-firmware"
  [[ -z $IMAGE_SECURITY_MIRROR ]] || echo "deb $options $IMAGE_SECURITY_MIRROR $SUITE-security main non-free-firmware"
}

# read_lists NAME ARCHITECTURE: starts an apt of that name, which knows only the sources on standard input.
read_lists() {
  local folder=$WORK/apt/$1
  mkdir -p "$folder"/{lists,archives}/partial "$folder"/{apt.conf.d,preferences.d,sources.list.d,trusted.gpg.d}
  cat >"$folder/sources.list"
  printf '%s;\n' "Dir::Etc \"$folder\"" "Dir::State \"$folder\"" "Dir::Cache \"$folder\"" "Dir::Log \"$folder\"" \
    'Dir::State::status "/dev/null"' "APT::Architecture \"$2\"" "APT::Architectures \"$2\"" 'APT::Sandbox::User "root"' \
    'APT::Install-Recommends "false"' 'APT::Cmd::Pattern-Only "true"' 'Acquire::Languages "none"' 'Acquire::Retries "3"' \
    >"$folder/apt.conf"
  with_apt "$1" apt-get -q update --error-on=any
}

# with_apt NAME COMMAND...
with_apt() { APT_CONFIG=$WORK/apt/$1/apt.conf "${@:2}"; }

# unpack APT FOLDER PACKAGE...: into that folder of $PARTS.
unpack() {
  local debs deb
  debs=$(mktemp -d)
  (cd "$debs" && with_apt "$1" apt-get -q download "${@:3}") ||
    fail "Could not download ${*:3}." "Check that the boot server reaches the mirrors in netboot.image, and run \`pulumi up\` again."
  for deb in "$debs"/*.deb; do dpkg-deb --extract "$deb" "$PARTS/$2"; done
  rm -r "$debs"
}

# read_debian_lists NAME ARCHITECTURE
read_debian_lists() {
  read_lists "$1" "$2" < <(debian_sources) ||
    fail "Could not read Debian 13's signed list of packages at $IMAGE_MIRROR${IMAGE_SECURITY_MIRROR:+ or $IMAGE_SECURITY_MIRROR}." \
      "Check netboot.image.mirror and securityMirror, and the boot server's clock. If apt lacks a key, the host is older than Debian 12 or Ubuntu 24.04: install Debian 13's debian-archive-keyring on it with \`dpkg -i\`."
}

# The key comes from the repository itself, whose package has the current self-signatures that apt insists on. That
# download is not trusted: from then on apt accepts no signature but that of the key with the known fingerprint.
read_raspberry_pi_lists() {
  local source="$IMAGE_RASPBERRY_PI_MIRROR $SUITE main" keyring=$PARTS/raspberrypi.gpg
  read_lists unverified "$ARCH" <<<"deb [trusted=yes] $source" ||
    fail "Could not read Raspberry Pi's list of packages at $IMAGE_RASPBERRY_PI_MIRROR." \
      "Check that the boot server reaches it. Without a Pi 5, netboot.image.kernel: debian does not need it."
  (cd "$TMPDIR" && with_apt unverified apt-get -q download raspberrypi-archive-keyring)
  dpkg-deb --fsys-tarfile "$TMPDIR"/raspberrypi-archive-keyring_*.deb |
    tar -xO --wildcards './usr/share/keyrings/raspberrypi-archive-keyring.*' >"$keyring"
  read_lists raspberrypi "$ARCH" <<<"deb [signed-by=$keyring,$RASPBERRY_PI_KEY] $source" ||
    fail "The packages at $IMAGE_RASPBERRY_PI_MIRROR are not signed by Raspberry Pi's key $RASPBERRY_PI_KEY, so none was used." \
      "Check the boot server's clock, and netboot.image.raspberryPiMirror."
}

takes_raspberry_pi_kernel() { [[ $ARCH == arm64 && $IMAGE_KERNEL == raspberrypi ]]; }

read_package_lists() {
  read_debian_lists debian "$ARCH"
  if takes_raspberry_pi_kernel; then read_raspberry_pi_lists; fi
}

wanted_packages() { echo "$(paste -sd' ' "$RECIPE/packages.txt") $IMAGE_PACKAGES"; }

check_package_names() {
  local names
  read -ra names < <(wanted_packages)
  with_apt debian apt-get -qq install --simulate "${names[@]}" >/dev/null ||
    fail "Debian 13 cannot install these on $ARCH: ${IMAGE_PACKAGES:-the packages of the image}." \
      "Correct the names in \`packages\`, and run \`pulumi up\` again."
}

# kernel_packages APT PACKAGE: that package, and those of the kernel that it depends on.
kernel_packages() {
  local name
  echo "$2"
  for name in $(with_apt "$1" apt-cache depends "$2" | sed -nE 's/^ *(Pre)?Depends: (linux-(image|binary|modules|base)-.*)/\2/p'); do
    kernel_packages "$1" "$name"
  done
}

fetch_parts() {
  local apt=debian kernel=linux-image-$ARCH packages
  # This one, with 4K pages, boots the Pi 3, 4 and 5.
  if takes_raspberry_pi_kernel; then apt=raspberrypi kernel='linux-image-rpi-v8'; fi
  mapfile -t packages < <(kernel_packages "$apt" "$kernel" | sort -u)
  unpack "$apt" kernel "${packages[@]}"
  [[ $ARCH != arm64 ]] || unpack "$apt" firmware raspi-firmware
  unpack debian busybox busybox-static
}

# Sets EMULATOR, to nothing if the boot server runs the image's programs as it is.
choose_emulator() {
  local program=usr/bin/qemu-x86_64
  EMULATOR=
  if "$PARTS/busybox/usr/bin/busybox" true 2>/dev/null; then return; fi
  [[ $ARCH == amd64 ]] || program=usr/bin/qemu-aarch64
  # Debian 13's build is static, so it runs on any system, and inside the image's root.
  read_debian_lists own "$(own_architecture)"
  unpack own qemu qemu-user
  EMULATOR=$PARTS/emulator
  mv "$PARTS/qemu/$program" "$EMULATOR"
  rm -r "$PARTS/qemu"
  bash "$RECIPE/emulate.sh" "$ARCH" "$EMULATOR" "$PARTS/busybox/usr/bin/busybox" true ||
    fail "The boot server cannot run $ARCH programs in a user namespace, which needs Linux 6.7 or later. It has $(uname -r)." \
      "Run \`sudo apt install qemu-user-static\` on it, which lets the whole host run them, and run \`pulumi up\` again."
}
