#!/bin/bash
# Spares RKE2 the import of archives that it has imported before, or that only another release needed.
source "$BRAMBLE_LIB"

[[ -e $DATA_DIR/$IMPORT_RECORD ]] || write_file "$DATA_DIR/$IMPORT_RECORD" </dev/null

for archive in "$STATE"/releases/*/rke2-images*; do
  [[ -e $(release_folder)/${archive##*/} ]] || rm -f "$DATA_DIR/agent/images/${archive##*/}"
done
