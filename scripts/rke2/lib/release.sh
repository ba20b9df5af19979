# shellcheck shell=bash
# The files of an RKE2 release that this host needs.

# A 32-bit system on a 64-bit kernel cannot run it either.
release_architecture() {
  case $(uname -m):$(getconf LONG_BIT) in
    x86_64:64) echo amd64 ;;
    aarch64:64 | arm64:64) echo arm64 ;;
  esac
}

release_binary() { echo rke2; }

release_package() { echo "rke2.linux-$(release_architecture).tar.gz"; }

release_images() { printf '%s\n' "rke2-images*.linux-$(release_architecture)".tar{.zst,.gz}; }

# The program cannot start without its runtime image, so the images are fetched with it. An ingress controller has an
# archive only in the releases in which it is not the default.
images_to_download() {
  local set archive
  for set in $IMAGE_SETS; do
    archive=rke2-images-$set.linux-$(release_architecture).tar.zst
    if grep -qF "$archive" "$(release_checksums)"; then echo "$archive"; fi
  done
}

# The tarball's units and scripts stay in it, since Bramble has its own.
unpack_release() { tar -xzf "$(release_package)" --no-same-owner --strip-components 1 bin/rke2; }
