# shellcheck shell=bash
# Runs one stage of the way to a new key for Secrets.

main() {
  lock
  require_ours
  load_bundle "$ACTIVE"
  require_api
  change_secrets_key "$STAGE"
}
