# shellcheck shell=bash
# Says whose node the host is, whatever node was expected at its address. It changes nothing.

# Only a push over SSH leaves runtime settings. A card's first boot marks the host, and leaves none.
was_staged() { [[ $(marked OWNER) == "$OWNER" && (-e $STAGED/orders || -e $ACTIVE/orders) ]]; }

main() {
  local data
  data=$(root_data)
  report_mark
  fact data "$data"
  flag inUse is_in_use
  flag staged was_staged
  fact enrolled "$(text_of "$STATE/enrolled")"
  facts removals "$STATE/removals"
}
