# shellcheck shell=bash
# Each line of the input has an object's path in the API, a space, and a merge patch for that object.

main() {
  local path patch
  require_ours
  load_current_bundle
  require_api
  while read -r path patch; do
    SHOW_ERRORS=true as_admin --max-time 60 --request PATCH --header 'Content-Type: application/merge-patch+json' \
      --data-binary @- --output /dev/null "$(server_url 127.0.0.1)$path" <<<"$patch" ||
      fail "Its API did not take a change to $path." "Run \`pulumi up\` again."
  done
}
