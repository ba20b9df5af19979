#!/bin/bash
# Builds the image for architecture $1 in the empty folder $2, and leaves it in $2/image.
# shellcheck source-path=SCRIPTDIR
source "$BRAMBLE_LIB"
RECIPE=$(dirname "$(realpath "$0")")
source "$RECIPE/parts.sh"
source "$RECIPE/root.sh"
source "$RECIPE/initramfs.sh"
source "$RECIPE/firmware.sh"

ARCH=$1 WORK=$2
ROOT=$WORK/root PARTS=$WORK/parts IMAGE=$WORK/image
export TMPDIR=$WORK/tmp
mkdir "$PARTS" "$IMAGE" "$TMPDIR"

# phase TEXT: in words that can follow "still".
phase() { echo "$1" >"$WORK/phase"; }

# What is quick comes first, so that a wrong name or address does not show only after an hour.
phase "downloading k3s $IMAGE_K3S_VERSION"
fetch_k3s
phase "reading the lists of packages"
read_package_lists
check_package_names
phase "downloading the kernel"
fetch_parts
choose_emulator

phase "installing Debian${EMULATOR:+ under emulation}"
install_debian
configure_root
add_k3s
add_kernel

phase "making the initramfs"
make_initramfs
[[ $ARCH != arm64 ]] || gather_firmware

phase "compressing the root"
compress_root
chmod -R u=rwX,go=rX "$IMAGE"
