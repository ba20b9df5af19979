#!/bin/bash
# Puts the images, the seeds and the boot loaders' files together, where no machine sees them yet.
source "$BRAMBLE_LIB"

install -d -m 755 "$BOOT_ROOT"
install -d -m 750 -g "$BOOT_USER" "$GENERATIONS"
generation=$(wanted_generation)
if [[ -n $BOOT_GENERATION ]]; then
  grep -qxF "$generation" <<<"$(usable_generations)" ||
    fail "This host cannot go back to generation $generation: it is gone, is damaged, or names another address or port." \
      "Take netboot.generation out, and run \`pulumi up\` again."
elif ! is_whole "$generation" || ! has_present_roots "$generation"; then
  make_generation "$generation"
fi
