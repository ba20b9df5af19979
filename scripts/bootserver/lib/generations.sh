# shellcheck shell=bash
# A generation is a folder with all that a machine boots: the images, the seeds and the boot loaders' files. It is made
# out of sight, never changes, and is published by renaming one link.

export GENERATIONS=$BOOT_ROOT/generations CURRENT_LINK=$BOOT_ROOT/current PREVIOUS_LINK=$BOOT_ROOT/previous

boot_url() { echo "http://$(own_address):$BOOT_HTTP_PORT"; }

# linked_generation LINK: prints its id, or nothing.
linked_generation() { [[ ! -L $1 ]] || basename "$(readlink "$1")"; }

has_image() { [[ " $IMAGE_ARCHITECTURES " == *" $1 "* ]]; }

# kernel_arguments ID ARCHITECTURE
kernel_arguments() {
  local url hash
  url=$(boot_url)/$1
  hash=$(<"$(boot_image_folder "$2")/root.sha256") || return
  echo "panic=10 cgroup_enable=memory ${BOOT_KERNEL_ARGUMENTS:+$BOOT_KERNEL_ARGUMENTS }bramble.generation=$1" \
    "bramble.root=$url/$2/root.squashfs bramble.sha256=$hash ds=nocloud;s=$url/seed/"
}

# ipxe_script ID. If the generation cannot be had, the machine asks afresh.
ipxe_script() {
  local url arguments
  url=$(boot_url)/$1/amd64
  arguments=$(kernel_arguments "$1" amd64) || return
  cat <<EOF
#!ipxe
kernel $url/vmlinuz initrd=initrd.img console=ttyS0,115200 console=tty0 BOOTIF=01-\${netX/mac:hexhyp} $arguments || goto again
initrd $url/initrd.img || goto again
boot || goto again
:again
sleep 10
reboot
EOF
}

# pi_config ID. With os_prefix, a Pi takes its kernel, initramfs and command line from the generation that gave it this file.
pi_config() { echo "os_prefix=$1/" && cat "$(boot_image_folder arm64)/firmware/config.txt"; }

generation_inputs() {
  local architecture
  (cd "$BUNDLE/root$STATE/seed" && sha256sum -- */*) || return
  for architecture in $IMAGE_ARCHITECTURES; do
    boot_image_folder "$architecture" && kernel_arguments id "$architecture" || return
  done
  if has_image amd64; then ipxe_script id || return; fi
  if has_image arm64; then pi_config id; fi
}

# The id follows from the content. The seeds' random keys are part of that, so it gives no weak secret away.
wanted_generation() {
  local sum=$BOOT_GENERATION
  if [[ -z $sum ]]; then sum=g$(generation_inputs | digest) || return; fi
  echo "${sum:0:16}"
}

# Hard links cost no room, and keep a generation whole when its image is built again.
add_image() {
  local from
  from=$(boot_image_folder "$1")
  [[ $(digest <"$from/root.squashfs") == "$(<"$from/root.sha256")" ]] ||
    fail "The image in $from does not match its hash, and was not published." \
      "Delete that folder, and run \`pulumi up\` again. If it happens twice, the boot server's disk may be failing."
  mkdir "$1"
  ln "$from"/{root.squashfs,root.sha256,vmlinuz,initrd.img} "$1"
  echo "${from##*/}" >>images
}

add_pi_files() {
  cp -al "$(boot_image_folder arm64)/firmware/." tftp
  # A Pi that finds these in its boot folder rewrites its EEPROM.
  rm -f tftp/{pieeprom.*,vl805.*,recovery.bin,config.txt}
  pi_config "$1" >tftp/config.txt
  echo "console=serial0,115200 console=tty1 $(kernel_arguments "$1" arm64)" >tftp/cmdline.txt
  # The firmware heeds os_prefix for overlays only if this file exists.
  [[ -e tftp/overlays/README ]] || install -D -m 644 /dev/null tftp/overlays/README
  ln -s . "tftp/$1"
}

add_pc_files() {
  cp /usr/lib/ipxe/{undionly.kpxe,snponly.efi} tftp
  ipxe_script "$1" >tftp/boot.ipxe
}

# fill_generation ID: fills the current folder.
fill_generation() {
  local architecture
  mkdir tftp
  for architecture in $IMAGE_ARCHITECTURES; do add_image "$architecture"; done
  if has_image arm64; then add_pi_files "$1"; fi
  if has_image amd64; then add_pc_files "$1"; fi
  boot_url >url
  chmod -R a+rX .
  (umask 077 && cp -r "$BUNDLE/root$STATE/seed" seed)
  chown -R "$BOOT_USER:" seed
  # A survey checks these, so the roots are left out: they are large, and is_sound_image has a quicker way.
  write_output ./checksums 600 find . -type f ! -name root.squashfs ! -name '.checksums.*' -exec sha256sum {} +
}

# is_whole ID
is_whole() (
  cd "$GENERATIONS/$1" 2>/dev/null && [[ -s checksums ]] && sha256sum --check --status checksums 2>/dev/null || exit
  while read -r image; do
    is_sound_image "${image%%-*}" || exit
  done <images
  [[ -z $(find seed -perm /077 -print -quit) && -z $(find tftp -name 'pieeprom.*' -print -quit) ]]
)

# Whether that generation has the roots that the images have now. An image that was damaged has been built again.
has_present_roots() {
  local architecture
  for architecture in $IMAGE_ARCHITECTURES; do
    [[ $GENERATIONS/$1/$architecture/root.squashfs -ef $(boot_image_folder "$architecture")/root.squashfs ]] || return
  done
}

make_generation() {
  local partial=$GENERATIONS/.partial
  doing "putting generation $1 together"
  rm -rf "$partial"
  mkdir "$partial"
  (
    cd "$partial" || exit
    fill_generation "$1"
  )
  sync -f "$partial"
  rm -rf "${GENERATIONS:?}/$1"
  mv -T "$partial" "$GENERATIONS/$1"
}

# Prints the generations that a machine could boot: those that are whole, and name the server as it is now.
usable_generations() {
  local folder
  for folder in "$GENERATIONS"/g*; do
    if [[ $(text_of "$folder/url") == "$(boot_url)" ]] && is_whole "${folder##*/}"; then echo "${folder##*/}"; fi
  done
}

publish_generation() {
  local earlier
  earlier=$(linked_generation "$CURRENT_LINK")
  [[ $earlier != "$1" ]] || return 0
  doing "publishing generation $1"
  # One that is damaged must not take the place of one that could be gone back to.
  if [[ -n $earlier ]] && is_whole "$earlier"; then
    # For a Pi that has the earlier config.txt, and has yet to fetch its kernel.
    ln -sfT "../../$earlier/tftp" "$GENERATIONS/$1/tftp/$earlier"
    point "$PREVIOUS_LINK" "generations/$earlier"
  fi
  point "$CURRENT_LINK" "generations/$1"
}

# Keeps the two generations that are linked, and those that machines still run: after two bad ones in a row, such a
# generation is the only one that is known to work. Then deletes the images that neither those nor the bundle have.
prune_generations() {
  local folder in_use kept
  in_use=$(generations_in_use)
  kept=$(tr ' ' '\n' <<<"$IMAGE_NAMES")
  for folder in "$GENERATIONS"/g*; do
    if [[ $folder -ef $CURRENT_LINK || $folder -ef $PREVIOUS_LINK || $in_use == *"${folder##*/}"* ]]; then
      kept+=$'\n'$(text_of "$folder/images")
    else
      rm -rf "$folder"
    fi
  done
  for folder in "$BOOT_ROOT"/images/{amd64,arm64}-*; do
    grep -qxF "${folder##*/}" <<<"$kept" || rm -rf "$folder"
  done
}

drift_generation() {
  local current wanted
  current=$(linked_generation "$CURRENT_LINK")
  if [[ -z $current ]]; then
    echo "nothing is published"
  elif ! is_whole "$current"; then
    echo "the files of generation $current were changed"
  elif ! wanted=$(wanted_generation 2>/dev/null) || [[ $wanted != "$current" ]]; then
    echo "generation $current is not the one that it should serve"
  fi
}
