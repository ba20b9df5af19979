# shellcheck shell=bash
# Notes which keys the rotation for $ASKED must replace or, with DONE=true, that it has.

main() {
  require_ours
  if [[ $DONE == true ]]; then
    write_lines "$SECRETS_KEY_RECORD" 600 "DONE=$ASKED"
  else
    write_lines "$SECRETS_KEY_RECORD" 600 "ASKED=$ASKED" "OLD_KEYS=$OLD_KEYS"
  fi
}
