# shellcheck shell=bash
# The files of a k3s release that this host needs.

# Asked for once, since a survey needs it many times. The steps get it from the runner.
export BRAMBLE_MACHINE=${BRAMBLE_MACHINE:-$(uname -m)}

release_architecture() {
  case $BRAMBLE_MACHINE in
    x86_64) echo amd64 ;;
    aarch64 | arm64) echo arm64 ;;
    armv7* | armv8l) echo arm ;;
  esac
}

release_binary() {
  case $(release_architecture) in
    amd64) echo k3s ;;
    arm64) echo k3s-arm64 ;;
    arm) echo k3s-armhf ;;
  esac
}

# The program comes as it is, and pulls its images.
release_package() { release_binary; }

unpack_release() { :; }

images_to_download() { :; }

# In order of preference.
release_images() {
  local name
  name=k3s-airgap-images-$(release_architecture)
  printf '%s\n' "$name".tar{.zst,.gz,}
}
