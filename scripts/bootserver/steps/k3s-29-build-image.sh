#!/bin/bash
# Builds each architecture's image, unless it is there.
# Also runs at staging.
# Keeps its own deadline.
source "$BRAMBLE_LIB"

work=$BOOT_ROOT/building
log=$STATE/image-build.log

# How far the build has got, as its phase and a count of the packages that apt has set up.
position() {
  local count
  count=$(grep -c '^Setting up ' "$log") || true
  echo "$(text_of "$work/phase")$([[ $count == 0 || $(text_of "$work/phase") != installing* ]] || echo ", $count packages so far")"
}

# Anything that changes as long as the build gets further.
activity() { stat -c %s "$log" "$work"/{parts/k3s,image}/* 2>&1 || true; }

# follow_build PROCESS: a build may take hours. It is ended only once it has done nothing for as long as a step may take.
follow_build() {
  local seen='' seen_at phase='' told_at=0 now
  while [[ -d /proc/$1 ]]; do
    now=$(uptime_seconds)
    if [[ $(activity) != "$seen" ]]; then
      seen=$(activity) seen_at=$now
      if [[ -s $work/phase && ($(<"$work/phase") != "$phase" || $now -ge $((told_at + 60))) ]]; then
        phase=$(<"$work/phase") told_at=$now
        doing "building the $architecture image: $(position)"
        busy_with "step ${0##*/} ($(position))"
      fi
    elif ((now - seen_at >= STEP_SECONDS)); then
      fail_after "$(tail -n 20 "$log")" \
        "The build of the $architecture image did nothing for timeouts.stepSeconds ($STEP_SECONDS) while $phase." \
        "Run \`pulumi up\` again. If the host is only slow, raise timeouts.stepSeconds."
    fi
    sleep 1
  done
}

fail_build() {
  local cause
  cause=$(text_of "$CAUSE_FILE")
  [[ -n $cause ]] || cause="The build of the $architecture image failed while $(text_of "$work/phase"), with $(image_room) MB free.
Its whole log is $log on the host. Mend the cause, and run \`pulumi up\` again."
  fail_after "$(tail -n 20 "$log")" "$cause"
}

end_build() {
  [[ -z $builder ]] || kill -KILL -- "-$builder" 2>/dev/null || true
  wait
  rm -rf --one-file-system "$work"
}

build() {
  rm -rf --one-file-system "$work"
  (($(image_room) >= IMAGE_WORK_MEBIBYTES)) ||
    fail "$BOOT_ROOT has $(image_room) MB free, and building the image takes $IMAGE_WORK_MEBIBYTES MB." \
      "Make room there, and run \`pulumi up\` again."
  install_packages mmdebstrap squashfs-tools cpio kmod debian-archive-keyring
  mkdir -p "$(images_folder)"
  mkdir "$work"
  write_file "$log" </dev/null
  builder=
  trap end_build EXIT
  use_proxy
  # At a low priority, since the host may be serving a boot meanwhile.
  setsid nice bash "$BUNDLE/root$STATE/image-recipe/build.sh" "$architecture" "$work" >>"$log" 2>&1 &
  builder=$!
  follow_build "$builder"
  wait "$builder" || fail_build
  builder=
  sync -f "$work"
  [[ ! -e $folder ]] || mv -T "$folder" "$work/damaged"
  mv -T "$work/image" "$folder"
  sync "$(images_folder)"
  end_build
}

for name in $IMAGE_NAMES; do
  architecture=${name%-*} folder=$(images_folder)/$name
  is_sound_image "$folder" || build
done
