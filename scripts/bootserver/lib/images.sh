# shellcheck shell=bash
# The images that this host has built. Each has a folder that is named after its inputs, and that appears only when whole.

images_folder() { echo "$BOOT_ROOT/images"; }

# boot_image_folder ARCHITECTURE: that of the loaded bundle.
boot_image_folder() {
  local name
  for name in $IMAGE_NAMES; do
    [[ $name != "$1"-* ]] || echo "$(images_folder)/$name"
  done
}

# is_sound_image FOLDER. Reading a whole root takes a Pi long, so that is done only if it was written to after its hash.
is_sound_image() {
  [[ -s $1/root.squashfs && -s $1/root.sha256 && -s $1/vmlinuz && -s $1/initrd.img ]] || return 1
  [[ ! $1/root.squashfs -nt $1/root.sha256 || $(digest <"$1/root.squashfs") == "$(<"$1/root.sha256")" ]]
}

image_room() { df --output=avail --block-size=1M "$(nearest_folder "$(images_folder)")" | tail -n 1 | tr -d ' '; }

sound_images() {
  local folder
  for folder in "$(images_folder)"/*; do
    if is_sound_image "$folder"; then echo "${folder##*/}=$(stat -c %s "$folder/root.squashfs")"; fi
  done
}

survey_images() {
  sound_images | facts images
  fact imageRoomMebibytes "$(image_room)"
  flag hasApt uses_apt
}

drift_images() {
  local name
  for name in $IMAGE_NAMES; do
    is_sound_image "$(images_folder)/$name" || echo "the ${name%-*} image is missing or damaged"
  done
}
