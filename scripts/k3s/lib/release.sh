# shellcheck shell=bash
# The files of a k3s release that this host needs.

release_architecture() {
  case $(uname -m) in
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
release_images() { printf '%s\n' "k3s-airgap-images-$(release_architecture)".tar{.zst,.gz,}; }
